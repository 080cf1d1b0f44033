; RUN: %opt -passes=split-gep-const-offset -S %s | FileCheck %s

; Both parts go the same way if a test says so, but only where that test has passed.

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @tested(
; CHECK:       small:
; CHECK-NEXT:  %x.base = getelementptr inbounds double, ptr %p, i64 %a
; CHECK:       other:
; CHECK-NEXT:  %y.base = getelementptr double, ptr %p, i64 %a
define ptr @tested(ptr %p, i64 %a) {
  %is_small = icmp ult i64 %a, 1000
  br i1 %is_small, label %small, label %other

small:
  %i = add nsw i64 %a, 12
  %x = getelementptr inbounds double, ptr %p, i64 %i
  ret ptr %x

other:
  %j = add nsw i64 %a, 13
  %y = getelementptr inbounds double, ptr %p, i64 %j
  ret ptr %y
}
