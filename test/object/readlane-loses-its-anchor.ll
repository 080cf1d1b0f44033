; Only the second load keeps %row above the branch. If both loads shared the first one's base, the back
; end would sink %row to where lane 0 doesn't compute it. The back end drops the assumption, so
; that is no anchor.

; RUN: %every-pass --may-keep %s sh -c 'llc -O3 | "$@"' sh %python %S/Inputs/stale_lanes.py saveexec
; RUN: %opt -passes=split-gep-const-offset -pass-remarks-missed=gepsink -disable-output %s 2>&1 | FileCheck %s
; CHECK: the rewrite is dropped, because the back end could then lose a value that other lanes read

; With all lanes there, nothing is in the way.
; RUN: sed 's/icmp ne i32 %%lane/icmp ne i32 %%n/' %s | %opt -passes='print<gepsink>' -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNIFORM
; UNIFORM: plan 1:

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) "target-cpu"="gfx942" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %bits = mul i32 %lane, %n
  %low = and i32 %bits, 252
  %first = xor i32 %low, 48
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %first
  %x = load volatile i32, ptr addrspace(1) %a
  %row = xor i32 %low, 560
  %b = getelementptr i32, ptr addrspace(1) %p, i32 %row
  %y = load volatile i32, ptr addrspace(1) %b
  %small = icmp ult i32 %row, %n
  call void @llvm.assume(i1 %small)
  %others = icmp ne i32 %lane, 0
  br i1 %others, label %read, label %exit
read:
  %theirs = call i32 @llvm.amdgcn.readlane(i32 %row, i32 0)
  store i32 %theirs, ptr addrspace(1) %a
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readlane(i32, i32)
declare void @llvm.assume(i1)
