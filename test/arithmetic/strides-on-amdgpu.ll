; A uniform step comes first, and a product last.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=strides>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @three_steps(
; CHECK: [[BYTES:%.*]] = shl i64 %n, 2
; CHECK-NEXT: [[OFFSET:%.*]] = mul i64 %lane, [[BYTES]]
; CHECK-NEXT: [[START:%.*]] = getelementptr float, ptr addrspace(1) %p, i64 %first
; CHECK-NEXT: [[COLUMN:%.*]] = getelementptr float, ptr addrspace(1) [[START]], i64 %lane
; CHECK-NEXT: getelementptr i8, ptr addrspace(1) [[COLUMN]], i64 [[OFFSET]]
define amdgpu_kernel void @three_steps(ptr addrspace(1) %p, i64 %n, i64 %first) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %index = mul i64 %lane, %n
  %row = getelementptr inbounds float, ptr addrspace(1) %p, i64 %index
  %column = getelementptr inbounds float, ptr addrspace(1) %row, i64 %lane
  %cell = getelementptr inbounds float, ptr addrspace(1) %column, i64 %first
  store float 0.0, ptr addrspace(1) %cell
  ret void
}

; CHECK-LABEL: @shared_step(
; CHECK: %cell = getelementptr inbounds float, ptr addrspace(1) %column, i64 %first
define amdgpu_kernel void @shared_step(ptr addrspace(1) %p, i64 %first) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %column = getelementptr inbounds float, ptr addrspace(1) %p, i64 %lane
  %value = load float, ptr addrspace(1) %column
  %cell = getelementptr inbounds float, ptr addrspace(1) %column, i64 %first
  store float %value, ptr addrspace(1) %cell
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
