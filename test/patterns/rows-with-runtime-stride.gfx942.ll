; RUN: %near-ideal %s

; tile load in a loop: blk[f(k) + (ty+8j)*n].q[tx], j=0..15: sixteen hoisted per-lane row offsets stay live instead of one plus a uniform stride
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %ty = lshr i32 %t, 5
  %tx = and i32 %t, 31
  %cx = zext nneg i32 %tx to i64
  %r0 = add nuw nsw i32 %ty, 0
  %m0 = mul nsw i32 %r0, %n
  %x0 = sext i32 %m0 to i64
  %r1 = add nuw nsw i32 %ty, 8
  %m1 = mul nsw i32 %r1, %n
  %x1 = sext i32 %m1 to i64
  %r2 = add nuw nsw i32 %ty, 16
  %m2 = mul nsw i32 %r2, %n
  %x2 = sext i32 %m2 to i64
  %r3 = add nuw nsw i32 %ty, 24
  %m3 = mul nsw i32 %r3, %n
  %x3 = sext i32 %m3 to i64
  %r4 = add nuw nsw i32 %ty, 32
  %m4 = mul nsw i32 %r4, %n
  %x4 = sext i32 %m4 to i64
  %r5 = add nuw nsw i32 %ty, 40
  %m5 = mul nsw i32 %r5, %n
  %x5 = sext i32 %m5 to i64
  %r6 = add nuw nsw i32 %ty, 48
  %m6 = mul nsw i32 %r6, %n
  %x6 = sext i32 %m6 to i64
  %r7 = add nuw nsw i32 %ty, 56
  %m7 = mul nsw i32 %r7, %n
  %x7 = sext i32 %m7 to i64
  %r8 = add nuw nsw i32 %ty, 64
  %m8 = mul nsw i32 %r8, %n
  %x8 = sext i32 %m8 to i64
  %r9 = add nuw nsw i32 %ty, 72
  %m9 = mul nsw i32 %r9, %n
  %x9 = sext i32 %m9 to i64
  %r10 = add nuw nsw i32 %ty, 80
  %m10 = mul nsw i32 %r10, %n
  %x10 = sext i32 %m10 to i64
  %r11 = add nuw nsw i32 %ty, 88
  %m11 = mul nsw i32 %r11, %n
  %x11 = sext i32 %m11 to i64
  %r12 = add nuw nsw i32 %ty, 96
  %m12 = mul nsw i32 %r12, %n
  %x12 = sext i32 %m12 to i64
  %r13 = add nuw nsw i32 %ty, 104
  %m13 = mul nsw i32 %r13, %n
  %x13 = sext i32 %m13 to i64
  %r14 = add nuw nsw i32 %ty, 112
  %m14 = mul nsw i32 %r14, %n
  %x14 = sext i32 %m14 to i64
  %r15 = add nuw nsw i32 %ty, 120
  %m15 = mul nsw i32 %r15, %n
  %x15 = sext i32 %m15 to i64
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%k1, %loop]
  %c0 = phi float [0.0, %entry], [%c16, %loop]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %kq = mul nuw nsw i32 %k, %g
  %kx = zext nneg i32 %kq to i64
  %kb = getelementptr [36 x i8], ptr addrspace(1) %a, i64 %kx
  %b0 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x0
  %p0 = getelementptr inbounds nuw float, ptr addrspace(1) %b0, i64 %cx
  %v0 = load float, ptr addrspace(1) %p0
  %b1 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x1
  %p1 = getelementptr inbounds nuw float, ptr addrspace(1) %b1, i64 %cx
  %v1 = load float, ptr addrspace(1) %p1
  %b2 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x2
  %p2 = getelementptr inbounds nuw float, ptr addrspace(1) %b2, i64 %cx
  %v2 = load float, ptr addrspace(1) %p2
  %b3 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x3
  %p3 = getelementptr inbounds nuw float, ptr addrspace(1) %b3, i64 %cx
  %v3 = load float, ptr addrspace(1) %p3
  %b4 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x4
  %p4 = getelementptr inbounds nuw float, ptr addrspace(1) %b4, i64 %cx
  %v4 = load float, ptr addrspace(1) %p4
  %b5 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x5
  %p5 = getelementptr inbounds nuw float, ptr addrspace(1) %b5, i64 %cx
  %v5 = load float, ptr addrspace(1) %p5
  %b6 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x6
  %p6 = getelementptr inbounds nuw float, ptr addrspace(1) %b6, i64 %cx
  %v6 = load float, ptr addrspace(1) %p6
  %b7 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x7
  %p7 = getelementptr inbounds nuw float, ptr addrspace(1) %b7, i64 %cx
  %v7 = load float, ptr addrspace(1) %p7
  %b8 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x8
  %p8 = getelementptr inbounds nuw float, ptr addrspace(1) %b8, i64 %cx
  %v8 = load float, ptr addrspace(1) %p8
  %b9 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x9
  %p9 = getelementptr inbounds nuw float, ptr addrspace(1) %b9, i64 %cx
  %v9 = load float, ptr addrspace(1) %p9
  %b10 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x10
  %p10 = getelementptr inbounds nuw float, ptr addrspace(1) %b10, i64 %cx
  %v10 = load float, ptr addrspace(1) %p10
  %b11 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x11
  %p11 = getelementptr inbounds nuw float, ptr addrspace(1) %b11, i64 %cx
  %v11 = load float, ptr addrspace(1) %p11
  %b12 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x12
  %p12 = getelementptr inbounds nuw float, ptr addrspace(1) %b12, i64 %cx
  %v12 = load float, ptr addrspace(1) %p12
  %b13 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x13
  %p13 = getelementptr inbounds nuw float, ptr addrspace(1) %b13, i64 %cx
  %v13 = load float, ptr addrspace(1) %p13
  %b14 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x14
  %p14 = getelementptr inbounds nuw float, ptr addrspace(1) %b14, i64 %cx
  %v14 = load float, ptr addrspace(1) %p14
  %b15 = getelementptr [36 x i8], ptr addrspace(1) %kb, i64 %x15
  %p15 = getelementptr inbounds nuw float, ptr addrspace(1) %b15, i64 %cx
  %v15 = load float, ptr addrspace(1) %p15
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
