; RUN: %near-ideal %s

; lds[(row+2k)*16 + col], k=0..15, in a loop; row+2k is also used elsewhere, so InstCombine leaves the constant under the shl and 16 address registers stay live
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %row = lshr i32 %t, 3
  %col = and i32 %t, 7
  %cb = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %col
  %r0 = add nuw nsw i32 %row, 0
  %ok0 = icmp slt i32 %r0, %n
  %r1 = add nuw nsw i32 %row, 2
  %ok1 = icmp slt i32 %r1, %n
  %r2 = add nuw nsw i32 %row, 4
  %ok2 = icmp slt i32 %r2, %n
  %r3 = add nuw nsw i32 %row, 6
  %ok3 = icmp slt i32 %r3, %n
  %r4 = add nuw nsw i32 %row, 8
  %ok4 = icmp slt i32 %r4, %n
  %r5 = add nuw nsw i32 %row, 10
  %ok5 = icmp slt i32 %r5, %n
  %r6 = add nuw nsw i32 %row, 12
  %ok6 = icmp slt i32 %r6, %n
  %r7 = add nuw nsw i32 %row, 14
  %ok7 = icmp slt i32 %r7, %n
  %r8 = add nuw nsw i32 %row, 16
  %ok8 = icmp slt i32 %r8, %n
  %r9 = add nuw nsw i32 %row, 18
  %ok9 = icmp slt i32 %r9, %n
  %r10 = add nuw nsw i32 %row, 20
  %ok10 = icmp slt i32 %r10, %n
  %r11 = add nuw nsw i32 %row, 22
  %ok11 = icmp slt i32 %r11, %n
  %r12 = add nuw nsw i32 %row, 24
  %ok12 = icmp slt i32 %r12, %n
  %r13 = add nuw nsw i32 %row, 26
  %ok13 = icmp slt i32 %r13, %n
  %r14 = add nuw nsw i32 %row, 28
  %ok14 = icmp slt i32 %r14, %n
  %r15 = add nuw nsw i32 %row, 30
  %ok15 = icmp slt i32 %r15, %n
  %m0 = shl nuw nsw i32 %r0, 6
  %p0 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m0
  %m1 = shl nuw nsw i32 %r1, 6
  %p1 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m1
  %m2 = shl nuw nsw i32 %r2, 6
  %p2 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m2
  %m3 = shl nuw nsw i32 %r3, 6
  %p3 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m3
  %m4 = shl nuw nsw i32 %r4, 6
  %p4 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m4
  %m5 = shl nuw nsw i32 %r5, 6
  %p5 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m5
  %m6 = shl nuw nsw i32 %r6, 6
  %p6 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m6
  %m7 = shl nuw nsw i32 %r7, 6
  %p7 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m7
  %m8 = shl nuw nsw i32 %r8, 6
  %p8 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m8
  %m9 = shl nuw nsw i32 %r9, 6
  %p9 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m9
  %m10 = shl nuw nsw i32 %r10, 6
  %p10 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m10
  %m11 = shl nuw nsw i32 %r11, 6
  %p11 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m11
  %m12 = shl nuw nsw i32 %r12, 6
  %p12 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m12
  %m13 = shl nuw nsw i32 %r13, 6
  %p13 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m13
  %m14 = shl nuw nsw i32 %r14, 6
  %p14 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m14
  %m15 = shl nuw nsw i32 %r15, 6
  %p15 = getelementptr inbounds nuw i8, ptr addrspace(3) %cb, i32 %m15
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%k1, %loop]
  %c0 = phi float [0.0, %entry], [%c16, %loop]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %l0 = load float, ptr addrspace(3) %p0
  %v0 = select i1 %ok0, float %l0, float 0.0
  %l1 = load float, ptr addrspace(3) %p1
  %v1 = select i1 %ok1, float %l1, float 0.0
  %l2 = load float, ptr addrspace(3) %p2
  %v2 = select i1 %ok2, float %l2, float 0.0
  %l3 = load float, ptr addrspace(3) %p3
  %v3 = select i1 %ok3, float %l3, float 0.0
  %l4 = load float, ptr addrspace(3) %p4
  %v4 = select i1 %ok4, float %l4, float 0.0
  %l5 = load float, ptr addrspace(3) %p5
  %v5 = select i1 %ok5, float %l5, float 0.0
  %l6 = load float, ptr addrspace(3) %p6
  %v6 = select i1 %ok6, float %l6, float 0.0
  %l7 = load float, ptr addrspace(3) %p7
  %v7 = select i1 %ok7, float %l7, float 0.0
  %l8 = load float, ptr addrspace(3) %p8
  %v8 = select i1 %ok8, float %l8, float 0.0
  %l9 = load float, ptr addrspace(3) %p9
  %v9 = select i1 %ok9, float %l9, float 0.0
  %l10 = load float, ptr addrspace(3) %p10
  %v10 = select i1 %ok10, float %l10, float 0.0
  %l11 = load float, ptr addrspace(3) %p11
  %v11 = select i1 %ok11, float %l11, float 0.0
  %l12 = load float, ptr addrspace(3) %p12
  %v12 = select i1 %ok12, float %l12, float 0.0
  %l13 = load float, ptr addrspace(3) %p13
  %v13 = select i1 %ok13, float %l13, float 0.0
  %l14 = load float, ptr addrspace(3) %p14
  %v14 = select i1 %ok14, float %l14, float 0.0
  %l15 = load float, ptr addrspace(3) %p15
  %v15 = select i1 %ok15, float %l15, float 0.0
  %c1 = fadd float %c0, %v0
  %c2 = fadd float %c1, %v1
  %c3 = fadd float %c2, %v2
  %c4 = fadd float %c3, %v3
  %c5 = fadd float %c4, %v4
  %c6 = fadd float %c5, %v5
  %c7 = fadd float %c6, %v6
  %c8 = fadd float %c7, %v7
  %c9 = fadd float %c8, %v8
  %c10 = fadd float %c9, %v9
  %c11 = fadd float %c10, %v10
  %c12 = fadd float %c11, %v11
  %c13 = fadd float %c12, %v12
  %c14 = fadd float %c13, %v13
  %c15 = fadd float %c14, %v14
  %c16 = fadd float %c15, %v15
  %k1 = add nuw nsw i32 %k, 1
  %more = icmp slt i32 %k1, %m
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  %w0 = fneg float %c16
  %s0 = fneg float %w0
  %ot = zext nneg i32 %t to i64
  %op = getelementptr inbounds float, ptr addrspace(1) %o, i64 %ot
  store float %s0, ptr addrspace(1) %op
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
attributes #0 = { "target-cpu"="gfx942" }
