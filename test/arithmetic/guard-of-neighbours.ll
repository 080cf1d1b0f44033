; Subscripts that may wrap become one centre and a stride, where a wave's centres are small.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=guard+share+rows>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @stencil(
; CHECK: %gepsink.vote = call i64 @llvm.amdgcn.ballot.i64(
; CHECK: entry:
; CHECK-COUNT-1: mul i64
; CHECK-NOT: mul i64
; CHECK: gepsink.general:
define amdgpu_kernel void @stencil(ptr addrspace(1) %p, i64 %pitch) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %j = load i32, ptr addrspace(1) %cell
  %j0 = add i32 %j, -1
  %row0 = sext i32 %j0 to i64
  %index0 = mul i64 %row0, %pitch
  %to0 = getelementptr float, ptr addrspace(1) %p, i64 %index0
  store float 0.0, ptr addrspace(1) %to0
  %j1 = add i32 %j, 1
  %row1 = sext i32 %j1 to i64
  %index1 = mul i64 %row1, %pitch
  %to1 = getelementptr float, ptr addrspace(1) %p, i64 %index1
  store float 0.0, ptr addrspace(1) %to1
  %j2 = add i32 %j, 2
  %row2 = sext i32 %j2 to i64
  %index2 = mul i64 %row2, %pitch
  %to2 = getelementptr float, ptr addrspace(1) %p, i64 %index2
  store float 0.0, ptr addrspace(1) %to2
  ret void
}

; CHECK-LABEL: @before_a_barrier(
; CHECK-NOT: gepsink.vote
define amdgpu_kernel void @before_a_barrier(ptr addrspace(1) %p, i64 %pitch) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %lane
  %j = load i32, ptr addrspace(1) %cell
  %j0 = add i32 %j, -1
  %row0 = sext i32 %j0 to i64
  %index0 = mul i64 %row0, %pitch
  %to0 = getelementptr float, ptr addrspace(1) %p, i64 %index0
  store float 0.0, ptr addrspace(1) %to0
  %j1 = add i32 %j, 1
  %row1 = sext i32 %j1 to i64
  %index1 = mul i64 %row1, %pitch
  %to1 = getelementptr float, ptr addrspace(1) %p, i64 %index1
  store float 0.0, ptr addrspace(1) %to1
  %j2 = add i32 %j, 2
  %row2 = sext i32 %j2 to i64
  %index2 = mul i64 %row2, %pitch
  %to2 = getelementptr float, ptr addrspace(1) %p, i64 %index2
  store float 0.0, ptr addrspace(1) %to2
  call void @llvm.amdgcn.s.barrier()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

attributes #0 = { "target-cpu"="gfx942" }
