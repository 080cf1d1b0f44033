; RUN: %check respell %s > %t.ll
; RUN: %opt -passes=merge-gep-const-offset -S %t.ll | FileCheck %s
; RUN: %opt -passes=merge-gep-const-offset,merge-gep-const-offset -S %t.ll | FileCheck %s

; A sum of constants has the flags of both, unless it overflows.

; CHECK-LABEL: @both(
; CHECK-NEXT: %y = getelementptr inbounds i8, ptr %p, i64 -8
define ptr @both(ptr %p) {
  %x = getelementptr inbounds nuw [9 x i64], ptr %p, i64 0, i64 8
  %y = getelementptr inbounds [9 x i64], ptr %x, i64 -1
  ret ptr %y
}

; CHECK-LABEL: @outer_only(
; CHECK-NEXT: %y = getelementptr i8, ptr %p, i64 12
define ptr @outer_only(ptr %p) {
  %x = getelementptr i8, ptr %p, i64 4
  %y = getelementptr inbounds nuw i8, ptr %x, i64 8
  ret ptr %y
}

; CHECK-LABEL: @overflow(
; CHECK-NEXT: %y = getelementptr i8, ptr %p, i64 -9223372036854775801
define ptr @overflow(ptr %p) {
  %x = getelementptr nusw i8, ptr %p, i64 9223372036854775807
  %y = getelementptr nusw i8, ptr %x, i64 8
  ret ptr %y
}

; CHECK-LABEL: @negative_count(
; CHECK-NEXT: %y = getelementptr i16, ptr %p, i64 -4611686018427387903
define ptr @negative_count(ptr %p) {
  %x = getelementptr nuw i16, ptr %p, i64 4611686018427387903
  %y = getelementptr nuw i16, ptr %x, i64 2
  ret ptr %y
}
