; A stride in a struct that a kernel only reads is uniform, so rows can be chained by it.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=lanes+share+rows>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @only_read(
; CHECK-COUNT-1: mul i64
; CHECK-NOT: mul i64
define ptx_kernel void @only_read(ptr addrspace(1) %p, ptr byval(i64) readonly %view) #0 {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = zext i32 %lane to i64
  %stride = load i64, ptr %view
  %row1 = add i64 %row, 1
  %index1 = mul i64 %row1, %stride
  %to1 = getelementptr float, ptr addrspace(1) %p, i64 %index1
  store float 0.0, ptr addrspace(1) %to1
  %row2 = add i64 %row, 2
  %index2 = mul i64 %row2, %stride
  %to2 = getelementptr float, ptr addrspace(1) %p, i64 %index2
  store float 0.0, ptr addrspace(1) %to2
  %row3 = add i64 %row, 3
  %index3 = mul i64 %row3, %stride
  %to3 = getelementptr float, ptr addrspace(1) %p, i64 %index3
  store float 0.0, ptr addrspace(1) %to3
  ret void
}

; CHECK-LABEL: @in_a_variable(
; CHECK-COUNT-3: mul i64
define ptx_kernel void @in_a_variable(ptr addrspace(1) %p) #0 {
  %view = alloca i64
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = zext i32 %lane to i64
  store volatile i64 %row, ptr %view
  %stride = load i64, ptr %view
  %row1 = add i64 %row, 1
  %index1 = mul i64 %row1, %stride
  %to1 = getelementptr float, ptr addrspace(1) %p, i64 %index1
  store float 0.0, ptr addrspace(1) %to1
  %row2 = add i64 %row, 2
  %index2 = mul i64 %row2, %stride
  %to2 = getelementptr float, ptr addrspace(1) %p, i64 %index2
  store float 0.0, ptr addrspace(1) %to2
  %row3 = add i64 %row, 3
  %index3 = mul i64 %row3, %stride
  %to3 = getelementptr float, ptr addrspace(1) %p, i64 %index3
  store float 0.0, ptr addrspace(1) %to3
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

attributes #0 = { "target-cpu"="sm_90" }
