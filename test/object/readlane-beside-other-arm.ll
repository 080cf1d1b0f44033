; Only the last store keeps %row live through the arm that lane 0 takes. If it shared the first
; access's base, that arm would take the register that the other arm then reads.

; RUN: %every-pass --may-keep %s sh -c 'llc -O3 | "$@"' sh %python %S/Inputs/stale_lanes.py saveexec

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) "target-cpu"="gfx942" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %bits = mul i32 %lane, %n
  %low = and i32 %bits, 252
  %first = xor i32 %low, 48
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %first
  %x = load volatile i32, ptr addrspace(1) %a
  %row = xor i32 %low, 560
  store volatile i32 %row, ptr addrspace(1) %q
  %others = icmp ne i32 %lane, 0
  br i1 %others, label %read, label %zero
zero:
  %z0 = load volatile i32, ptr addrspace(1) %a
  %z1 = load volatile i32, ptr addrspace(1) %a
  %z2 = load volatile i32, ptr addrspace(1) %a
  %m = mul i32 %z0, %z1
  %z = xor i32 %m, %z2
  br label %exit
read:
  %theirs = call i32 @llvm.amdgcn.readlane(i32 %row, i32 0)
  store volatile i32 %theirs, ptr addrspace(1) %a
  br label %exit
exit:
  %r = phi i32 [%z, %zero], [%theirs, %read]
  store volatile i32 %r, ptr addrspace(1) %a
  %b = getelementptr i32, ptr addrspace(1) %p, i32 %row
  store volatile i32 %r, ptr addrspace(1) %b
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readlane(i32, i32)
