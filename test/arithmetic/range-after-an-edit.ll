; A range that rested on a flag goes with the flag. One that did not stays.

; RUN: %opt -passes='gepsink<plan=narrow>' -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @may_wrap(
; CHECK: %clamped = call i32 @llvm.smax.i32(i32 %sum, i32 0)
; CHECK: store i32 %clamped
define amdgpu_kernel void @may_wrap(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 noundef %a) #0 {
  %x = lshr i32 %a, 1
  %sum = add nsw i32 %x, 1073741824
  %frozen = freeze i32 %sum
  %clamped = call i32 @llvm.smax.i32(i32 %frozen, i32 0)
  store i32 %frozen, ptr addrspace(1) %p
  store i32 %clamped, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @cannot_wrap(
; CHECK: store i32 %sum
; CHECK: store i32 %sum
define amdgpu_kernel void @cannot_wrap(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 noundef %a) #0 {
  %x = lshr i32 %a, 2
  %sum = add nsw i32 %x, 1073741824
  %frozen = freeze i32 %sum
  %clamped = call i32 @llvm.smax.i32(i32 %frozen, i32 0)
  store i32 %frozen, ptr addrspace(1) %p
  store i32 %clamped, ptr addrspace(1) %q
  ret void
}

declare i32 @llvm.smax.i32(i32, i32)

attributes #0 = { "target-cpu"="gfx942" }
