; On NVPTX a constant shift of an index stays wide, so that ptxas joins it with the element's size.
; RUN: %opt -S -mtriple=nvptx64-nvidia-cuda -passes='gepsink<plan=1;rewrites=narrow>,verify' %s | FileCheck %s --check-prefix=NVPTX
; RUN: %opt -S -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -passes='gepsink<plan=1;rewrites=narrow>,verify' %s | FileCheck %s --check-prefix=AMDGPU

; NVPTX: mul i32
; NVPTX: shl i64
; AMDGPU: mul i32
; AMDGPU: shl i32
define void @shifted(ptr addrspace(1) %p, i8 %a, i8 %b) {
  %row = zext i8 %a to i64
  %n = zext i8 %b to i64
  %product = mul i64 %row, %n
  %index = shl i64 %product, 3
  %cell = getelementptr float, ptr addrspace(1) %p, i64 %index
  store float 0.0, ptr addrspace(1) %cell
  ret void
}
