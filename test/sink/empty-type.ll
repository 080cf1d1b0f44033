; LLVM 18 has no nuw on a GEP.
; REQUIRES: llvm-19+
; RUN: %opt -passes=sink-gep-const-offset -S %s | FileCheck %s
; RUN: %opt -passes=sink-gep-const-offset,sink-gep-const-offset -S %s | FileCheck %s

; A step over a type of no size adds nothing, but nuw still forbids truncating a negative index.

target datalayout = "p:32:32"

; CHECK-LABEL: @may_be_negative(
; CHECK-NEXT: %x.base = getelementptr {}, ptr %p, i64 %a
define ptr @may_be_negative(ptr %p, i64 %a) {
  %c = getelementptr nuw i8, ptr %p, i32 8
  %x = getelementptr nusw {}, ptr %c, i64 %a
  ret ptr %x
}

; CHECK-LABEL: @not_negative(
; CHECK: %x.base = getelementptr nuw {}, ptr %p, i64 %a
define ptr @not_negative(ptr %p, i16 %n) {
  %a = zext i16 %n to i64
  %c = getelementptr nuw i8, ptr %p, i32 8
  %x = getelementptr nusw {}, ptr %c, i64 %a
  ret ptr %x
}
