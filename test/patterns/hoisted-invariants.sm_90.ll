; RUN: %near-ideal %s

; lds[k + inv + C_j], j=0..7, inv + C_j hoisted out of the loop, spelled partly with or-disjoint and partly with add: the shared base is not found
target triple = "nvptx64-nvidia-cuda"
@lds = external addrspace(3) global [0 x float], align 16
define ptx_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %hi = lshr i32 %t, 1
  %lo = and i32 %t, 1
  %lo8 = shl nuw nsw i32 %lo, 9
  %f = uitofp i32 %t to float
  %hs = and i32 %hi, 255
  %e0 = or disjoint i32 %lo8, %hs
  %h1 = add nuw nsw i32 %hs, 64
  %e1 = add nuw nsw i32 %h1, %lo8
  %h2 = add nuw nsw i32 %hs, 128
  %e2 = add nuw nsw i32 %h2, %lo8
  %h3 = add nuw nsw i32 %hs, 192
  %e3 = add nuw nsw i32 %h3, %lo8
  %e4 = or disjoint i32 %e0, 1024
  %e5 = add nuw nsw i32 %e1, 1024
  %e6 = add nuw nsw i32 %e2, 1024
  %e7 = add nuw nsw i32 %e3, 1024
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%k1, %loop]
  %c0 = phi float [0.0, %entry], [%c8, %loop]
  call void @llvm.nvvm.barrier0()
  %kq = mul nuw nsw i32 %k, %k
  %kk = and i32 %kq, 1023
  %i0 = add nuw nsw i32 %kk, %e0
  %x0 = zext nneg i32 %i0 to i64
  %p0 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x0
  %v0 = load float, ptr addrspace(3) %p0
  %i1 = add nuw nsw i32 %kk, %e1
  %x1 = zext nneg i32 %i1 to i64
  %p1 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x1
  %v1 = load float, ptr addrspace(3) %p1
  %i2 = add nuw nsw i32 %kk, %e2
  %x2 = zext nneg i32 %i2 to i64
  %p2 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x2
  %v2 = load float, ptr addrspace(3) %p2
  %i3 = add nuw nsw i32 %kk, %e3
  %x3 = zext nneg i32 %i3 to i64
  %p3 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x3
  %v3 = load float, ptr addrspace(3) %p3
  %i4 = add nuw nsw i32 %kk, %e4
  %x4 = zext nneg i32 %i4 to i64
  %p4 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x4
  %v4 = load float, ptr addrspace(3) %p4
  %i5 = add nuw nsw i32 %kk, %e5
  %x5 = zext nneg i32 %i5 to i64
  %p5 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x5
  %v5 = load float, ptr addrspace(3) %p5
  %i6 = add nuw nsw i32 %kk, %e6
  %x6 = zext nneg i32 %i6 to i64
  %p6 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x6
  %v6 = load float, ptr addrspace(3) %p6
  %i7 = add nuw nsw i32 %kk, %e7
  %x7 = zext nneg i32 %i7 to i64
  %p7 = getelementptr inbounds nuw float, ptr addrspace(3) @lds, i64 %x7
  %v7 = load float, ptr addrspace(3) %p7
  %c1 = fadd float %c0, %v0
  %c2 = fadd float %c1, %v1
  %c3 = fadd float %c2, %v2
  %c4 = fadd float %c3, %v3
  %c5 = fadd float %c4, %v4
  %c6 = fadd float %c5, %v5
  %c7 = fadd float %c6, %v6
  %c8 = fadd float %c7, %v7
  %k1 = add nuw nsw i32 %k, 1
  %more = icmp slt i32 %k1, %m
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  %w0 = fneg float %c8
  %s0 = fneg float %w0
  %ot = zext nneg i32 %t to i64
  %op = getelementptr inbounds float, ptr addrspace(1) %o, i64 %ot
  store float %s0, ptr addrspace(1) %op
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
declare void @llvm.nvvm.barrier0()
attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx80" }
