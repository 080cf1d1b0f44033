; RUN: %near-ideal %s assume-no-wrap
; RUN: not %near-ideal %s | FileCheck %s --implicit-check-not=WORSE
; CHECK: no plan comes close

; one 64-bit phi per row; merging is ONLY valid if the i32 row*stride does not wrap (Triton emits no nsw)
target triple = "amdgcn-amd-amdhsa"
@smem = external addrspace(3) global [0 x i8], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n, i32 %stride, i32 %lim) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %r0 = lshr i32 %tid, 3
  %row = and i32 %r0, 15
  %c0 = and i32 %tid, 7
  %col = shl nuw nsw i32 %c0, 4
  %c = zext i32 %col to i64
  %b = getelementptr i8, ptr addrspace(1) %in, i64 %c
  %S = sext i32 %stride to i64
  %S16 = shl nsw i64 %S, 4
  %step = shl nsw i64 %S, 7
  %k0 = or disjoint i32 %row, 0
  %m0 = mul i32 %k0, %stride
  %z0 = sext i32 %m0 to i64
  %q0 = getelementptr i8, ptr addrspace(1) %b, i64 %z0
  %k1 = or disjoint i32 %row, 16
  %m1 = mul i32 %k1, %stride
  %z1 = sext i32 %m1 to i64
  %q1 = getelementptr i8, ptr addrspace(1) %b, i64 %z1
  %k2 = or disjoint i32 %row, 32
  %m2 = mul i32 %k2, %stride
  %z2 = sext i32 %m2 to i64
  %q2 = getelementptr i8, ptr addrspace(1) %b, i64 %z2
  %k3 = or disjoint i32 %row, 48
  %m3 = mul i32 %k3, %stride
  %z3 = sext i32 %m3 to i64
  %q3 = getelementptr i8, ptr addrspace(1) %b, i64 %z3
  %k4 = or disjoint i32 %row, 64
  %m4 = mul i32 %k4, %stride
  %z4 = sext i32 %m4 to i64
  %q4 = getelementptr i8, ptr addrspace(1) %b, i64 %z4
  %k5 = or disjoint i32 %row, 80
  %m5 = mul i32 %k5, %stride
  %z5 = sext i32 %m5 to i64
  %q5 = getelementptr i8, ptr addrspace(1) %b, i64 %z5
  %k6 = or disjoint i32 %row, 96
  %m6 = mul i32 %k6, %stride
  %z6 = sext i32 %m6 to i64
  %q6 = getelementptr i8, ptr addrspace(1) %b, i64 %z6
  %k7 = or disjoint i32 %row, 112
  %m7 = mul i32 %k7, %stride
  %z7 = sext i32 %m7 to i64
  %q7 = getelementptr i8, ptr addrspace(1) %b, i64 %z7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s0 = phi <4 x i32> [ zeroinitializer, %entry ], [ %s8, %loop ]
  %p0 = phi ptr addrspace(1) [ %q0, %entry ], [ %n0, %loop ]
  %p1 = phi ptr addrspace(1) [ %q1, %entry ], [ %n1, %loop ]
  %p2 = phi ptr addrspace(1) [ %q2, %entry ], [ %n2, %loop ]
  %p3 = phi ptr addrspace(1) [ %q3, %entry ], [ %n3, %loop ]
  %p4 = phi ptr addrspace(1) [ %q4, %entry ], [ %n4, %loop ]
  %p5 = phi ptr addrspace(1) [ %q5, %entry ], [ %n5, %loop ]
  %p6 = phi ptr addrspace(1) [ %q6, %entry ], [ %n6, %loop ]
  %p7 = phi ptr addrspace(1) [ %q7, %entry ], [ %n7, %loop ]
  fence syncscope("workgroup") seq_cst
  %n0 = getelementptr i8, ptr addrspace(1) %p0, i64 %step
  %v0 = load <4 x i32>, ptr addrspace(1) %p0, align 16
  %n1 = getelementptr i8, ptr addrspace(1) %p1, i64 %step
  %v1 = load <4 x i32>, ptr addrspace(1) %p1, align 16
  %n2 = getelementptr i8, ptr addrspace(1) %p2, i64 %step
  %v2 = load <4 x i32>, ptr addrspace(1) %p2, align 16
  %n3 = getelementptr i8, ptr addrspace(1) %p3, i64 %step
  %v3 = load <4 x i32>, ptr addrspace(1) %p3, align 16
  %n4 = getelementptr i8, ptr addrspace(1) %p4, i64 %step
  %v4 = load <4 x i32>, ptr addrspace(1) %p4, align 16
  %n5 = getelementptr i8, ptr addrspace(1) %p5, i64 %step
  %v5 = load <4 x i32>, ptr addrspace(1) %p5, align 16
  %n6 = getelementptr i8, ptr addrspace(1) %p6, i64 %step
  %v6 = load <4 x i32>, ptr addrspace(1) %p6, align 16
  %n7 = getelementptr i8, ptr addrspace(1) %p7, i64 %step
  %v7 = load <4 x i32>, ptr addrspace(1) %p7, align 16
  %s1 = xor <4 x i32> %s0, %v0
  %s2 = xor <4 x i32> %s1, %v1
  %s3 = xor <4 x i32> %s2, %v2
  %s4 = xor <4 x i32> %s3, %v3
  %s5 = xor <4 x i32> %s4, %v4
  %s6 = xor <4 x i32> %s5, %v5
  %s7 = xor <4 x i32> %s6, %v6
  %s8 = xor <4 x i32> %s7, %v7
  %i.next = add nuw nsw i32 %i, 128
  %go = icmp slt i32 %i.next, %n
  br i1 %go, label %loop, label %exit, !llvm.loop !0
exit:
  %o = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %tid
  store <4 x i32> %s8, ptr addrspace(1) %o
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { "target-cpu"="gfx942" nounwind "amdgpu-flat-work-group-size"="1,256" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
