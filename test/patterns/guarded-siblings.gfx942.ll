; RUN: %near-ideal %s

; if (in bounds) o[i+k] = ..., k=0..7: each guarded block rebuilds the same base since none dominates the others
target triple = "amdgcn-amd-amdhsa"
@lds = external addrspace(3) global [0 x float], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %o, i32 %n, i32 %m) #0 {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %g = call i32 @llvm.amdgcn.workgroup.id.x()
  %i = mul nsw i32 %t, %n
  %f = uitofp i32 %t to float
  %lim = sub nsw i32 %m, %t
  br label %g0
g0:
  %c0 = icmp sgt i32 %lim, 0
  br i1 %c0, label %do0, label %g1
do0:
  %x0 = sext i32 %i to i64
  %b0 = getelementptr float, ptr addrspace(1) %o, i64 %x0
  %p0 = getelementptr i8, ptr addrspace(1) %b0, i64 0
  store float %f, ptr addrspace(1) %p0
  br label %g1
g1:
  %c1 = icmp sgt i32 %lim, 1
  br i1 %c1, label %do1, label %g2
do1:
  %x1 = sext i32 %i to i64
  %b1 = getelementptr float, ptr addrspace(1) %o, i64 %x1
  %p1 = getelementptr i8, ptr addrspace(1) %b1, i64 4
  store float %f, ptr addrspace(1) %p1
  br label %g2
g2:
  %c2 = icmp sgt i32 %lim, 2
  br i1 %c2, label %do2, label %g3
do2:
  %x2 = sext i32 %i to i64
  %b2 = getelementptr float, ptr addrspace(1) %o, i64 %x2
  %p2 = getelementptr i8, ptr addrspace(1) %b2, i64 8
  store float %f, ptr addrspace(1) %p2
  br label %g3
g3:
  %c3 = icmp sgt i32 %lim, 3
  br i1 %c3, label %do3, label %g4
do3:
  %x3 = sext i32 %i to i64
  %b3 = getelementptr float, ptr addrspace(1) %o, i64 %x3
  %p3 = getelementptr i8, ptr addrspace(1) %b3, i64 12
  store float %f, ptr addrspace(1) %p3
  br label %g4
g4:
  %c4 = icmp sgt i32 %lim, 4
  br i1 %c4, label %do4, label %g5
do4:
  %x4 = sext i32 %i to i64
  %b4 = getelementptr float, ptr addrspace(1) %o, i64 %x4
  %p4 = getelementptr i8, ptr addrspace(1) %b4, i64 16
  store float %f, ptr addrspace(1) %p4
  br label %g5
g5:
  %c5 = icmp sgt i32 %lim, 5
  br i1 %c5, label %do5, label %g6
do5:
  %x5 = sext i32 %i to i64
  %b5 = getelementptr float, ptr addrspace(1) %o, i64 %x5
  %p5 = getelementptr i8, ptr addrspace(1) %b5, i64 20
  store float %f, ptr addrspace(1) %p5
  br label %g6
g6:
  %c6 = icmp sgt i32 %lim, 6
  br i1 %c6, label %do6, label %g7
do6:
  %x6 = sext i32 %i to i64
  %b6 = getelementptr float, ptr addrspace(1) %o, i64 %x6
  %p6 = getelementptr i8, ptr addrspace(1) %b6, i64 24
  store float %f, ptr addrspace(1) %p6
  br label %g7
g7:
  %c7 = icmp sgt i32 %lim, 7
  br i1 %c7, label %do7, label %g8
do7:
  %x7 = sext i32 %i to i64
  %b7 = getelementptr float, ptr addrspace(1) %o, i64 %x7
  %p7 = getelementptr i8, ptr addrspace(1) %b7, i64 28
  store float %f, ptr addrspace(1) %p7
  br label %g8
g8:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
attributes #0 = { "target-cpu"="gfx942" }
