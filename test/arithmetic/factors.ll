; On NVPTX a multiplier is extended in the block of its product, so that the back end takes only the high word.
; RUN: %opt -passes='gepsink<plan=1;rewrites=divide>,verify' %s | llc -mcpu=sm_90 | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: // %loop
; CHECK-NOT: mul.lo.s64
; CHECK: mul.{{hi|wide}}.u32
; CHECK-NOT: mul.lo.s64
define ptx_kernel void @rows(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %loaded = load volatile i32, ptr %p
  %index = and i32 %loaded, 65535
  %row = udiv i32 %index, %n
  store volatile i32 %row, ptr %p
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
