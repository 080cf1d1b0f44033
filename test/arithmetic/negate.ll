; Products of one uniform factor are added, with the factor negated once.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=negate>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @twice(
; CHECK: [[MINUS:%.*]] = sub i32 0, %n
; CHECK-NEXT: [[FIRST:%.*]] = mul i32 %row, [[MINUS]]
; CHECK-NEXT: add i32 %lane, [[FIRST]]
; CHECK: [[SECOND:%.*]] = mul i32 %plane, [[MINUS]]
; CHECK-NEXT: add i32 %row, [[SECOND]]
define ptx_kernel void @twice(ptr %p, i32 %n) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = udiv i32 %lane, %n
  %whole = mul nuw i32 %row, %n
  %x = sub nuw i32 %lane, %whole
  %plane = udiv i32 %row, %n
  %rows = mul i32 %n, %plane
  %y = sub i32 %row, %rows
  %to = getelementptr i32, ptr %p, i32 %x
  store i32 %y, ptr %to
  ret void
}

; CHECK-LABEL: @once(
; CHECK: %x = sub i32 %lane, %whole
define ptx_kernel void @once(ptr %p, i32 %n) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = udiv i32 %lane, %n
  %whole = mul i32 %row, %n
  %x = sub i32 %lane, %whole
  store i32 %x, ptr %p
  ret void
}

; Each trip has another factor.
; CHECK-LABEL: @once_a_trip(
; CHECK: %x = sub i32 %lane, %whole
define ptx_kernel void @once_a_trip(ptr %p, i32 %last) {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %n = phi i32 [ 1, %entry ], [ %next, %loop ]
  %row = udiv i32 %lane, %n
  %whole = mul i32 %row, %n
  %x = sub i32 %lane, %whole
  store volatile i32 %x, ptr %p
  %next = add i32 %n, 1
  %is_last = icmp eq i32 %n, %last
  br i1 %is_last, label %end, label %loop
end:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
