; Each version loads the fields of an argument that the guard does not test, so that none is live for the other.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=vectors+guard+narrow>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: gepsink.guard:
; CHECK-NEXT: %first = load
; CHECK-NOT: %last
; CHECK: entry:
; CHECK-NEXT: %last = load
; CHECK: gepsink.general:
; CHECK-NEXT: %last.general = load
define amdgpu_kernel void @fields(ptr addrspace(1) %p, ptr addrspace(4) byref([2 x i64]) %view) #0 {
entry:
  %first = load i64, ptr addrspace(4) %view
  %member = getelementptr i8, ptr addrspace(4) %view, i64 8
  %last = load i64, ptr addrspace(4) %member
  store i64 %first, ptr addrspace(1) %p
  %width = load i64, ptr addrspace(1) %p
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %row = sdiv i64 %i, %width
  %sum = add i64 %row, %last
  store i64 %sum, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @beside_a_vector(
; CHECK: extractelement
; CHECK: br i1 %gepsink.large
; CHECK: %last = load
define amdgpu_kernel void @beside_a_vector(ptr addrspace(1) %p, ptr addrspace(4) byref([4 x i64]) %view) #0 {
entry:
  %member = getelementptr i8, ptr addrspace(4) %view, i64 16
  %v = load <2 x i64>, ptr addrspace(4) %view
  %last = load i64, ptr addrspace(4) %member
  %width = extractelement <2 x i64> %v, i32 0
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %row = sdiv i64 %i, %width
  %sum = add i64 %row, %last
  store i64 %sum, ptr addrspace(1) %p
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx942" }
