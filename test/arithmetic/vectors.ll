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

attributes #0 = { "target-cpu"="gfx942" }
