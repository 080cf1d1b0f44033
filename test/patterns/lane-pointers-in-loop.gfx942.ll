; RUN: %near-ideal %s

; for k: a[k*n + tid] + o[k*m + tid]: the loop sign-extends and adds a per-lane 64-bit address each trip although only a uniform part changes
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%k1, %loop]
  %c0 = phi float [0.0, %entry], [%c2, %loop]
  %m0 = mul nsw i32 %k, %n
  %i0 = add nsw i32 %m0, %t
  %x0 = sext i32 %i0 to i64
  %p0 = getelementptr inbounds float, ptr addrspace(1) %a, i64 %x0
  %v0 = load float, ptr addrspace(1) %p0
  %m1 = mul nsw i32 %k, %m
  %i1 = add nsw i32 %m1, %t
  %x1 = sext i32 %i1 to i64
  %p1 = getelementptr inbounds float, ptr addrspace(1) %o, i64 %x1
  %v1 = load float, ptr addrspace(1) %p1
  %c1 = fadd float %c0, %v0
  %c2 = fadd float %c1, %v1
  %k1 = add nuw nsw i32 %k, 1
  %more = icmp slt i32 %k1, %m
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  %w0 = fneg float %c2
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
