; A kernel with a barrier can't test a lane's product. It tests the most that any lane of the block can have.
; RUN: %opt -S -passes='gepsink<plan=narrow+guard>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @split_reduction(
; CHECK: [[LAST:%.*]] = add i32 {{.*}}, 63
; CHECK-NEXT: lshr i32 [[LAST]], 6
; CHECK-NOT: gepsink.vote
; CHECK: br i1 %gepsink.large
; CHECK-NOT: rem i64
; CHECK: gepsink.general:
; CHECK: srem i64
define amdgpu_kernel void @split_reduction(ptr addrspace(1) %p, i64 noundef %size, i64 noundef %n) #0 {
entry:
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %block, 6
  %x = or disjoint i32 %first, %lane
  %part = sdiv i32 %x, 96
  %wide = sext i32 %part to i64
  %start = mul i64 %size, %wide
  %at = srem i64 %start, %n
  %to = getelementptr float, ptr addrspace(1) %p, i64 %at
  store float 0.0, ptr addrspace(1) %to
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; What a lane loads has no such bound.
; CHECK-LABEL: @any_lane(
; CHECK-NOT: gepsink.general
; CHECK: srem i64
define amdgpu_kernel void @any_lane(ptr addrspace(1) %p, i64 noundef %size, i64 noundef %n) #0 {
entry:
  %block = call i32 @llvm.amdgcn.workgroup.id.x()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %lane = load i32, ptr addrspace(1) %from
  %first = shl i32 %block, 6
  %x = add i32 %first, %lane
  %part = sdiv i32 %x, 96
  %wide = sext i32 %part to i64
  %start = mul i64 %size, %wide
  %at = srem i64 %start, %n
  %to = getelementptr float, ptr addrspace(1) %p, i64 %at
  store float 0.0, ptr addrspace(1) %to
  call void @llvm.amdgcn.s.barrier()
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,64" }
