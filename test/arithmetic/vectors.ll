; A vector of indices is taken apart. Any other stays whole.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=vectors>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @indices(
; CHECK-NOT: <2 x i64>
; CHECK: [[NEXT:%.*]] = add nsw i64 %i, 1
; CHECK-NEXT: sdiv i64 [[NEXT]], %n
; CHECK-NOT: <2 x i64>
define void @indices(ptr addrspace(1) %p, i64 %i, i64 %n) #0 {
  %i.first = insertelement <2 x i64> poison, i64 %i, i64 0
  %i.both = shufflevector <2 x i64> %i.first, <2 x i64> poison, <2 x i32> zeroinitializer
  %n.first = insertelement <2 x i64> poison, i64 %n, i64 0
  %n.both = shufflevector <2 x i64> %n.first, <2 x i64> poison, <2 x i32> zeroinitializer
  %elements = add nsw <2 x i64> %i.both, <i64 0, i64 1>
  %rows = sdiv <2 x i64> %elements, %n.both
  %second = extractelement <2 x i64> %rows, i64 1
  %to = getelementptr float, ptr addrspace(1) %p, i64 %second
  store float 0.0, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @data(
; CHECK: %sum = add <2 x i64>
define void @data(ptr addrspace(1) %p, <2 x i64> %a) #0 {
  %sum = add <2 x i64> %a, <i64 0, i64 1>
  store <2 x i64> %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @undef_element(
; CHECK: [[ANY:%.*]] = freeze i32 undef
; CHECK: urem i32 [[ANY]], %n
define void @undef_element(ptr addrspace(1) %p, <4 x i32> %a, i32 noundef %n) #0 {
  %v = insertelement <4 x i32> %a, i32 undef, i32 0
  %d0 = insertelement <4 x i32> poison, i32 %n, i32 0
  %d = shufflevector <4 x i32> %d0, <4 x i32> poison, <4 x i32> zeroinitializer
  %r = urem <4 x i32> %v, %d
  store <4 x i32> %r, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @too_wide(
; CHECK-COUNT-2: udiv i64
; CHECK: to <2 x i256>
define amdgpu_kernel void @too_wide(ptr addrspace(1) %p, <2 x i64> %a, <2 x i64> %b) #0 {
  %q = udiv <2 x i64> %a, %b
  %w = zext <2 x i64> %q to <2 x i256>
  store <2 x i256> %w, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @unreachable_edge(
; CHECK-COUNT-2: phi i32
define amdgpu_kernel void @unreachable_edge(ptr addrspace(1) %p, <2 x i32> %a, <2 x i32> %b) #0 {
entry:
  br label %m
dead:
  %d = add <2 x i32> %a, %b
  br label %m
m:
  %v = phi <2 x i32> [ %a, %entry ], [ %d, %dead ]
  %q = udiv <2 x i32> %v, %b
  store <2 x i32> %q, ptr addrspace(1) %p
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
