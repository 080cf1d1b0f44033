; A wave that is inside a mirrored axis takes no remainder.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=guard+ranges>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @mirrored(
; CHECK: gepsink.vote
; CHECK: entry:
; CHECK-NOT: {{rem |select}}
; CHECK: gepsink.general:
define amdgpu_kernel void @mirrored(ptr addrspace(1) %p, i32 noundef %first, i32 noundef %n) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %y = add i32 %lane, %first
  %period = shl nsw i32 %n, 1
  %y0 = add nsw i32 %y, -1
  %rest0 = srem i32 %y0, %period
  %back0 = sub nsw i32 %period, %rest0
  %is_inside0 = icmp slt i32 %rest0, %n
  %row0 = select i1 %is_inside0, i32 %rest0, i32 %back0
  %to0 = getelementptr float, ptr addrspace(1) %p, i32 %row0
  store float 0.0, ptr addrspace(1) %to0
  %y1 = add nsw i32 %y, 1
  %rest1 = srem i32 %y1, %period
  %back1 = sub nsw i32 %period, %rest1
  %is_inside1 = icmp slt i32 %rest1, %n
  %row1 = select i1 %is_inside1, i32 %rest1, i32 %back1
  %to1 = getelementptr float, ptr addrspace(1) %p, i32 %row1
  store float 0.0, ptr addrspace(1) %to1
  ret void
}

; CHECK-LABEL: @another_period(
; CHECK-NOT: gepsink.vote
define amdgpu_kernel void @another_period(ptr addrspace(1) %p, i32 noundef %first, i32 noundef %n) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %y = add i32 %lane, %first
  %period = mul nsw i32 %n, 3
  %y0 = add nsw i32 %y, -1
  %rest0 = srem i32 %y0, %period
  %back0 = sub nsw i32 %period, %rest0
  %is_inside0 = icmp slt i32 %rest0, %n
  %row0 = select i1 %is_inside0, i32 %rest0, i32 %back0
  %to0 = getelementptr float, ptr addrspace(1) %p, i32 %row0
  store float 0.0, ptr addrspace(1) %to0
  %y1 = add nsw i32 %y, 1
  %rest1 = srem i32 %y1, %period
  %back1 = sub nsw i32 %period, %rest1
  %is_inside1 = icmp slt i32 %rest1, %n
  %row1 = select i1 %is_inside1, i32 %rest1, i32 %back1
  %to1 = getelementptr float, ptr addrspace(1) %p, i32 %row1
  store float 0.0, ptr addrspace(1) %to1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx942" }
