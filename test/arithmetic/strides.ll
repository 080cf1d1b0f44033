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

; CHECK-LABEL: @column_last(
; CHECK: [[BYTES:%.*]] = shl i64 %n, 2
; CHECK-NEXT: [[OFFSET:%.*]] = mul i64 %lane, [[BYTES]]
; CHECK-NEXT: [[ROW:%.*]] = getelementptr i8, ptr %p, i64 [[OFFSET]]
; CHECK-NEXT: getelementptr float, ptr [[ROW]], i64 %lane
define ptx_kernel void @column_last(ptr %p, i64 %n) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = zext i32 %id to i64
  %index = mul nsw i64 %lane, %n
  %column = getelementptr inbounds float, ptr %p, i64 %lane
  %cell = getelementptr inbounds float, ptr %column, i64 %index
  store float 0.0, ptr %cell
  ret void
}

; ptxas keeps what is loaded in each lane.
; CHECK-LABEL: @loaded_stride(
; CHECK: getelementptr float, ptr %p, i64 %index
define ptx_kernel void @loaded_stride(ptr %p, ptr addrspace(1) %view) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = zext i32 %id to i64
  %n = load i64, ptr addrspace(1) %view
  %index = mul i64 %lane, %n
  %cell = getelementptr float, ptr %p, i64 %index
  store float 0.0, ptr %cell
  ret void
}

; One product serves both.
; CHECK-LABEL: @two_sizes(
; CHECK: getelementptr float, ptr %p, i64 %index
; CHECK: getelementptr double, ptr %q, i64 %index
define ptx_kernel void @two_sizes(ptr %p, ptr %q, i64 %n) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %lane = zext i32 %id to i64
  %index = mul i64 %lane, %n
  %short = getelementptr float, ptr %p, i64 %index
  store float 0.0, ptr %short
  %long = getelementptr double, ptr %q, i64 %index
  store double 0.0, ptr %long
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.assume(i1)
