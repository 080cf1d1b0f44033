; RUN: %near-ideal %s

; lds[(C_k - tid)*17 + tid] (wavefront/diagonal walk), k=0..7, guarded: the constant sits under a multiply and the blocks do not dominate each other
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %g0
g0:
  %u0 = phi float [0.0, %entry]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c0 = icmp ule i32 %t, 8
  br i1 %c0, label %do0, label %g1
do0:
  %d0 = sub nuw nsw i32 8, %t
  %m0 = mul nuw nsw i32 %d0, 17
  %i0 = add nuw nsw i32 %m0, %t
  %p0 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i0
  %l0 = load float, ptr addrspace(3) %p0
  %w0 = fadd float %u0, %l0
  br label %g1
g1:
  %u1 = phi float [%u0, %g0], [%w0, %do0]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c1 = icmp ule i32 %t, 9
  br i1 %c1, label %do1, label %g2
do1:
  %d1 = sub nuw nsw i32 9, %t
  %m1 = mul nuw nsw i32 %d1, 17
  %i1 = add nuw nsw i32 %m1, %t
  %p1 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i1
  %l1 = load float, ptr addrspace(3) %p1
  %w1 = fadd float %u1, %l1
  br label %g2
g2:
  %u2 = phi float [%u1, %g1], [%w1, %do1]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c2 = icmp ule i32 %t, 10
  br i1 %c2, label %do2, label %g3
do2:
  %d2 = sub nuw nsw i32 10, %t
  %m2 = mul nuw nsw i32 %d2, 17
  %i2 = add nuw nsw i32 %m2, %t
  %p2 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i2
  %l2 = load float, ptr addrspace(3) %p2
  %w2 = fadd float %u2, %l2
  br label %g3
g3:
  %u3 = phi float [%u2, %g2], [%w2, %do2]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c3 = icmp ule i32 %t, 11
  br i1 %c3, label %do3, label %g4
do3:
  %d3 = sub nuw nsw i32 11, %t
  %m3 = mul nuw nsw i32 %d3, 17
  %i3 = add nuw nsw i32 %m3, %t
  %p3 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i3
  %l3 = load float, ptr addrspace(3) %p3
  %w3 = fadd float %u3, %l3
  br label %g4
g4:
  %u4 = phi float [%u3, %g3], [%w3, %do3]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c4 = icmp ule i32 %t, 12
  br i1 %c4, label %do4, label %g5
do4:
  %d4 = sub nuw nsw i32 12, %t
  %m4 = mul nuw nsw i32 %d4, 17
  %i4 = add nuw nsw i32 %m4, %t
  %p4 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i4
  %l4 = load float, ptr addrspace(3) %p4
  %w4 = fadd float %u4, %l4
  br label %g5
g5:
  %u5 = phi float [%u4, %g4], [%w4, %do4]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c5 = icmp ule i32 %t, 13
  br i1 %c5, label %do5, label %g6
do5:
  %d5 = sub nuw nsw i32 13, %t
  %m5 = mul nuw nsw i32 %d5, 17
  %i5 = add nuw nsw i32 %m5, %t
  %p5 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i5
  %l5 = load float, ptr addrspace(3) %p5
  %w5 = fadd float %u5, %l5
  br label %g6
g6:
  %u6 = phi float [%u5, %g5], [%w5, %do5]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c6 = icmp ule i32 %t, 14
  br i1 %c6, label %do6, label %g7
do6:
  %d6 = sub nuw nsw i32 14, %t
  %m6 = mul nuw nsw i32 %d6, 17
  %i6 = add nuw nsw i32 %m6, %t
  %p6 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i6
  %l6 = load float, ptr addrspace(3) %p6
  %w6 = fadd float %u6, %l6
  br label %g7
g7:
  %u7 = phi float [%u6, %g6], [%w6, %do6]
  fence syncscope("workgroup") acq_rel
  call void @llvm.amdgcn.s.barrier()
  %c7 = icmp ule i32 %t, 15
  br i1 %c7, label %do7, label %g8
do7:
  %d7 = sub nuw nsw i32 15, %t
  %m7 = mul nuw nsw i32 %d7, 17
  %i7 = add nuw nsw i32 %m7, %t
  %p7 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i32 %i7
  %l7 = load float, ptr addrspace(3) %p7
  %w7 = fadd float %u7, %l7
  br label %g8
g8:
  %v0 = phi float [%u7, %g7], [%w7, %do7]
  %s0 = fneg float %v0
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
