; A uniform stride counts bytes, if those fit in a word.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=strides>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @fits(
; CHECK: [[BYTES:%.*]] = shl i32 %n, 2
; CHECK-NEXT: [[WIDE:%.*]] = zext i32 [[BYTES]] to i64
; CHECK-NEXT: [[OFFSET:%.*]] = mul i64 %row, [[WIDE]]
; CHECK-NEXT: getelementptr i8, ptr %p, i64 [[OFFSET]]
define ptx_kernel void @fits(ptr %p, i32 %n) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_small = icmp ult i32 %n, 1073741824
  call void @llvm.assume(i1 %is_small)
  %row = zext i32 %lane to i64
  %stride = zext i32 %n to i64
  %index = mul i64 %row, %stride
  %cell = getelementptr inbounds float, ptr %p, i64 %index
  store float 0.0, ptr %cell
  ret void
}

; CHECK-LABEL: @one_more(
; CHECK: getelementptr inbounds float, ptr %p, i64 %index
define ptx_kernel void @one_more(ptr %p, i32 %n) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_small = icmp ult i32 %n, 1073741825
  call void @llvm.assume(i1 %is_small)
  %row = zext i32 %lane to i64
  %stride = zext i32 %n to i64
  %index = mul i64 %row, %stride
  %cell = getelementptr inbounds float, ptr %p, i64 %index
  store float 0.0, ptr %cell
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.assume(i1)
