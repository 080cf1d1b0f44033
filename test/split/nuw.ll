; LLVM 18 has no nuw on a GEP.
; REQUIRES: llvm-19+
; RUN: %opt -passes=split-gep-const-offset -S %s | FileCheck %s
; RUN: %opt -passes=split-gep-const-offset,split-gep-const-offset -S %s | FileCheck %s

; A nuw GEP keeps all its flags if the constant is a part of the unsigned index.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @part(
; CHECK-NEXT: %x.base = getelementptr inbounds nuw float, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr inbounds nuw i8, ptr %x.base, i64 48
define ptr @part(ptr %p, i64 %a) {
  %i = add nuw i64 %a, 12
  %x = getelementptr inbounds nuw float, ptr %p, i64 %i
  ret ptr %x
}

; CHECK-LABEL: @may_be_more(
; CHECK-NEXT: %x.base = getelementptr float, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr i8, ptr %x.base, i64 48
define ptr @may_be_more(ptr %p, i64 %a) {
  %i = add nsw i64 %a, 12
  %x = getelementptr inbounds nuw float, ptr %p, i64 %i
  ret ptr %x
}
