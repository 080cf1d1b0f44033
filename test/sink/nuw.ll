; LLVM 18 has no nuw on a GEP.
; REQUIRES: llvm-19+
; RUN: %opt -passes=sink-gep-const-offset -S %s | FileCheck %s
; RUN: %opt -passes=sink-gep-const-offset,sink-gep-const-offset -S %s | FileCheck %s

; A swap keeps nuw if both steps have it. With nusw, it shows that a step goes forwards.

; CHECK-LABEL: @both(
; CHECK-NEXT: %x.base = getelementptr nuw i32, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr nuw i8, ptr %x.base, i64 96
define ptr @both(ptr %p, i64 %a) {
  %c = getelementptr nuw i8, ptr %p, i64 96
  %x = getelementptr nuw i32, ptr %c, i64 %a
  ret ptr %x
}

; CHECK-LABEL: @implied(
; CHECK-NEXT: %x.base = getelementptr inbounds nuw i32, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr inbounds nuw i8, ptr %x.base, i64 96
define ptr @implied(ptr %p, i64 %a) {
  %c = getelementptr inbounds i8, ptr %p, i64 96
  %x = getelementptr inbounds nuw i32, ptr %c, i64 %a
  ret ptr %x
}

; CHECK-LABEL: @only_one(
; CHECK-NEXT: %x.base = getelementptr i32, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr i8, ptr %x.base, i64 96
define ptr @only_one(ptr %p, i64 %a) {
  %c = getelementptr i8, ptr %p, i64 96
  %x = getelementptr inbounds nuw i32, ptr %c, i64 %a
  ret ptr %x
}
