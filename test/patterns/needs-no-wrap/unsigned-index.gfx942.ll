; RUN: %near-ideal %s assume-no-wrap
; RUN: not %near-ideal %s | FileCheck %s --implicit-check-not=WORSE
; CHECK: no plan comes close

; a[i+k] with unsigned i, k=0..7: the add may wrap, so no offset is folded; the ideal form assumes that it does not
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %i = mul i32 %t, %n
  %iv0 = add  i32 %i, 0
  %xv0 = zext i32 %iv0 to i64
  %pv0 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv0
  %v0 = load float, ptr addrspace(1) %pv0
  %iv1 = add  i32 %i, 1
  %xv1 = zext i32 %iv1 to i64
  %pv1 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv1
  %v1 = load float, ptr addrspace(1) %pv1
  %iv2 = add  i32 %i, 2
  %xv2 = zext i32 %iv2 to i64
  %pv2 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv2
  %v2 = load float, ptr addrspace(1) %pv2
  %iv3 = add  i32 %i, 3
  %xv3 = zext i32 %iv3 to i64
  %pv3 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv3
  %v3 = load float, ptr addrspace(1) %pv3
  %iv4 = add  i32 %i, 4
  %xv4 = zext i32 %iv4 to i64
  %pv4 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv4
  %v4 = load float, ptr addrspace(1) %pv4
  %iv5 = add  i32 %i, 5
  %xv5 = zext i32 %iv5 to i64
  %pv5 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv5
  %v5 = load float, ptr addrspace(1) %pv5
  %iv6 = add  i32 %i, 6
  %xv6 = zext i32 %iv6 to i64
  %pv6 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv6
  %v6 = load float, ptr addrspace(1) %pv6
  %iv7 = add  i32 %i, 7
  %xv7 = zext i32 %iv7 to i64
  %pv7 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %xv7
  %v7 = load float, ptr addrspace(1) %pv7
  %s0 = fneg float %v0
  %s1 = fadd float %s0, %v1
  %s2 = fadd float %s1, %v2
  %s3 = fadd float %s2, %v3
  %s4 = fadd float %s3, %v4
  %s5 = fadd float %s4, %v5
  %s6 = fadd float %s5, %v6
  %s7 = fadd float %s6, %v7
  %ot = zext nneg i32 %t to i64
  %op = getelementptr inbounds float, ptr addrspace(1) %o, i64 %ot
  store float %s7, ptr addrspace(1) %op
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
attributes #0 = { "target-cpu"="gfx942" }
