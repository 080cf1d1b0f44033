; RUN: %near-ideal %s

; a[(g*8+k)*n + tid], k=0..7: uniform row + lane offset is added in 64-bit VALU instead of SGPR base + 32-bit VGPR
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %r = shl nsw i32 %g, 3
  %r0 = or disjoint i32 %r, 0
  %m0 = mul nsw i32 %r0, %n
  %i0 = add nsw i32 %m0, %t
  %x0 = sext i32 %i0 to i64
  %p0 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x0
  %v0 = load float, ptr addrspace(1) %p0
  %r1 = or disjoint i32 %r, 1
  %m1 = mul nsw i32 %r1, %n
  %i1 = add nsw i32 %m1, %t
  %x1 = sext i32 %i1 to i64
  %p1 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x1
  %v1 = load float, ptr addrspace(1) %p1
  %r2 = or disjoint i32 %r, 2
  %m2 = mul nsw i32 %r2, %n
  %i2 = add nsw i32 %m2, %t
  %x2 = sext i32 %i2 to i64
  %p2 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x2
  %v2 = load float, ptr addrspace(1) %p2
  %r3 = or disjoint i32 %r, 3
  %m3 = mul nsw i32 %r3, %n
  %i3 = add nsw i32 %m3, %t
  %x3 = sext i32 %i3 to i64
  %p3 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x3
  %v3 = load float, ptr addrspace(1) %p3
  %r4 = or disjoint i32 %r, 4
  %m4 = mul nsw i32 %r4, %n
  %i4 = add nsw i32 %m4, %t
  %x4 = sext i32 %i4 to i64
  %p4 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x4
  %v4 = load float, ptr addrspace(1) %p4
  %r5 = or disjoint i32 %r, 5
  %m5 = mul nsw i32 %r5, %n
  %i5 = add nsw i32 %m5, %t
  %x5 = sext i32 %i5 to i64
  %p5 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x5
  %v5 = load float, ptr addrspace(1) %p5
  %r6 = or disjoint i32 %r, 6
  %m6 = mul nsw i32 %r6, %n
  %i6 = add nsw i32 %m6, %t
  %x6 = sext i32 %i6 to i64
  %p6 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x6
  %v6 = load float, ptr addrspace(1) %p6
  %r7 = or disjoint i32 %r, 7
  %m7 = mul nsw i32 %r7, %n
  %i7 = add nsw i32 %m7, %t
  %x7 = sext i32 %i7 to i64
  %p7 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x7
  %v7 = load float, ptr addrspace(1) %p7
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
