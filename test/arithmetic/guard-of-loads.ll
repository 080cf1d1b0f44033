; A guard may test what is loaded. It stands after the load, which stays the only one.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=guard+narrow>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@width = external addrspace(4) constant i64

; CHECK-LABEL: @after_a_store(
; CHECK: store i64 0,
; CHECK-NEXT: %width = load i64
; CHECK-NEXT: [[WIDTH:%.*]] = freeze i64 %width
; CHECK-NEXT: lshr i64 [[WIDTH]], 30
; CHECK-NOT: load
; CHECK: udiv i32
; CHECK-NOT: load
; CHECK: sdiv i64 %i, %width
define amdgpu_kernel void @after_a_store(ptr addrspace(1) %p, ptr addrspace(1) %view) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  store i64 0, ptr addrspace(1) %p
  %width = load i64, ptr addrspace(1) %view
  %row = sdiv i64 %i, %width
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; What only the general version reads of the code before the guard is computed there.
; CHECK-LABEL: @narrowed_before(
; CHECK: udiv i32
; CHECK-NOT: udiv i64
; CHECK: gepsink.general:
; CHECK: %first = udiv i64
define amdgpu_kernel void @narrowed_before(ptr addrspace(1) %p, ptr addrspace(1) %view, i32 %n) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %length = zext i32 %n to i64
  %first = udiv i64 %i, %length
  store i64 0, ptr addrspace(1) %p
  %width = load i64, ptr addrspace(1) %view
  %row = sdiv i64 %first, %width
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; Waves may load different values, and would then wait at different barriers.
; CHECK-LABEL: @before_a_barrier(
; CHECK-NOT: gepsink
; CHECK: ret void
define amdgpu_kernel void @before_a_barrier(ptr addrspace(1) %p, ptr addrspace(1) %view) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %width = load i64, ptr addrspace(1) %view
  %row = sdiv i64 %i, %width
  call void @llvm.amdgcn.s.barrier()
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @constant_before_a_barrier(
; CHECK: gepsink.guard:
define amdgpu_kernel void @constant_before_a_barrier(ptr addrspace(1) %p) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %width = load i64, ptr addrspace(4) @width
  %row = sdiv i64 %i, %width
  call void @llvm.amdgcn.s.barrier()
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; A wave's lanes agree on their row, but a block's don't.
; CHECK-LABEL: @by_waves(
; CHECK-NOT: workitem.id.y
; CHECK: entry:
define amdgpu_kernel void @by_waves(ptr addrspace(1) %p, i64 noundef %pitch) #0 "amdgpu-flat-work-group-size"="256,256" !reqd_work_group_size !{i32 64, i32 4, i32 1} {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %i = zext i32 %x to i64
  %j = zext i32 %y to i64
  %width = mul i64 %j, %pitch
  %w = add i64 %width, 1
  %row = sdiv i64 %i, %w
  call void @llvm.amdgcn.s.barrier()
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; Both versions see the one choice.
; CHECK-LABEL: @two_freezes(
; CHECK: %b = freeze i32 %a
; CHECK: gepsink.general:
define amdgpu_kernel void @two_freezes(ptr addrspace(1) %p, ptr addrspace(1) %view, ptr addrspace(1) %o) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %x = shl i32 1, %lane
  %a = freeze i32 %x
  %b = freeze i32 %x
  store volatile i32 %a, ptr addrspace(1) %o
  store volatile i32 %b, ptr addrspace(1) %o
  %width = load i64, ptr addrspace(1) %view
  %row = sdiv i64 %i, %width
  store i64 %row, ptr addrspace(1) %p
  store i32 %b, ptr addrspace(1) %view
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

attributes #0 = { "target-cpu"="gfx942" }
