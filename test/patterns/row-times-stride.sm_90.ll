; RUN: %near-ideal %s

; (k + row + C) * runtime stride, multiplied again for each row
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
@smem = external addrspace(3) global [0 x i8], align 16
define ptx_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n, i32 %stride, i32 %lim) #0 {
entry:
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %r0 = lshr i32 %tid, 3
  %row = and i32 %r0, 15
  %c0 = and i32 %tid, 7
  %col = shl nuw nsw i32 %c0, 4
  %S = sext i32 %stride to i64
  %c = zext i32 %col to i64
  %b = getelementptr i8, ptr addrspace(1) %in, i64 %c
  %S16 = shl nsw i64 %S, 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s0 = phi <4 x i32> [ zeroinitializer, %entry ], [ %s8, %loop ]
  call void @llvm.nvvm.barrier0()
  %k = or disjoint i32 %i, %row
  %k0 = or disjoint i32 %k, 0
  %z0 = sext i32 %k0 to i64
  %m0 = mul nsw i64 %z0, %S
  %p0 = getelementptr i8, ptr addrspace(1) %b, i64 %m0
  %t0 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p0)
  %e0.0 = extractvalue {i32,i32,i32,i32} %t0, 0
  %w0.0 = insertelement <4 x i32> poison, i32 %e0.0, i32 0
  %e0.1 = extractvalue {i32,i32,i32,i32} %t0, 1
  %w0.1 = insertelement <4 x i32> %w0.0, i32 %e0.1, i32 1
  %e0.2 = extractvalue {i32,i32,i32,i32} %t0, 2
  %w0.2 = insertelement <4 x i32> %w0.1, i32 %e0.2, i32 2
  %e0.3 = extractvalue {i32,i32,i32,i32} %t0, 3
  %v0 = insertelement <4 x i32> %w0.2, i32 %e0.3, i32 3
  %k1 = or disjoint i32 %k, 16
  %z1 = sext i32 %k1 to i64
  %m1 = mul nsw i64 %z1, %S
  %p1 = getelementptr i8, ptr addrspace(1) %b, i64 %m1
  %t1 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p1)
  %e1.0 = extractvalue {i32,i32,i32,i32} %t1, 0
  %w1.0 = insertelement <4 x i32> poison, i32 %e1.0, i32 0
  %e1.1 = extractvalue {i32,i32,i32,i32} %t1, 1
  %w1.1 = insertelement <4 x i32> %w1.0, i32 %e1.1, i32 1
  %e1.2 = extractvalue {i32,i32,i32,i32} %t1, 2
  %w1.2 = insertelement <4 x i32> %w1.1, i32 %e1.2, i32 2
  %e1.3 = extractvalue {i32,i32,i32,i32} %t1, 3
  %v1 = insertelement <4 x i32> %w1.2, i32 %e1.3, i32 3
  %k2 = or disjoint i32 %k, 32
  %z2 = sext i32 %k2 to i64
  %m2 = mul nsw i64 %z2, %S
  %p2 = getelementptr i8, ptr addrspace(1) %b, i64 %m2
  %t2 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p2)
  %e2.0 = extractvalue {i32,i32,i32,i32} %t2, 0
  %w2.0 = insertelement <4 x i32> poison, i32 %e2.0, i32 0
  %e2.1 = extractvalue {i32,i32,i32,i32} %t2, 1
  %w2.1 = insertelement <4 x i32> %w2.0, i32 %e2.1, i32 1
  %e2.2 = extractvalue {i32,i32,i32,i32} %t2, 2
  %w2.2 = insertelement <4 x i32> %w2.1, i32 %e2.2, i32 2
  %e2.3 = extractvalue {i32,i32,i32,i32} %t2, 3
  %v2 = insertelement <4 x i32> %w2.2, i32 %e2.3, i32 3
  %k3 = or disjoint i32 %k, 48
  %z3 = sext i32 %k3 to i64
  %m3 = mul nsw i64 %z3, %S
  %p3 = getelementptr i8, ptr addrspace(1) %b, i64 %m3
  %t3 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p3)
  %e3.0 = extractvalue {i32,i32,i32,i32} %t3, 0
  %w3.0 = insertelement <4 x i32> poison, i32 %e3.0, i32 0
  %e3.1 = extractvalue {i32,i32,i32,i32} %t3, 1
  %w3.1 = insertelement <4 x i32> %w3.0, i32 %e3.1, i32 1
  %e3.2 = extractvalue {i32,i32,i32,i32} %t3, 2
  %w3.2 = insertelement <4 x i32> %w3.1, i32 %e3.2, i32 2
  %e3.3 = extractvalue {i32,i32,i32,i32} %t3, 3
  %v3 = insertelement <4 x i32> %w3.2, i32 %e3.3, i32 3
  %k4 = or disjoint i32 %k, 64
  %z4 = sext i32 %k4 to i64
  %m4 = mul nsw i64 %z4, %S
  %p4 = getelementptr i8, ptr addrspace(1) %b, i64 %m4
  %t4 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p4)
  %e4.0 = extractvalue {i32,i32,i32,i32} %t4, 0
  %w4.0 = insertelement <4 x i32> poison, i32 %e4.0, i32 0
  %e4.1 = extractvalue {i32,i32,i32,i32} %t4, 1
  %w4.1 = insertelement <4 x i32> %w4.0, i32 %e4.1, i32 1
  %e4.2 = extractvalue {i32,i32,i32,i32} %t4, 2
  %w4.2 = insertelement <4 x i32> %w4.1, i32 %e4.2, i32 2
  %e4.3 = extractvalue {i32,i32,i32,i32} %t4, 3
  %v4 = insertelement <4 x i32> %w4.2, i32 %e4.3, i32 3
  %k5 = or disjoint i32 %k, 80
  %z5 = sext i32 %k5 to i64
  %m5 = mul nsw i64 %z5, %S
  %p5 = getelementptr i8, ptr addrspace(1) %b, i64 %m5
  %t5 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p5)
  %e5.0 = extractvalue {i32,i32,i32,i32} %t5, 0
  %w5.0 = insertelement <4 x i32> poison, i32 %e5.0, i32 0
  %e5.1 = extractvalue {i32,i32,i32,i32} %t5, 1
  %w5.1 = insertelement <4 x i32> %w5.0, i32 %e5.1, i32 1
  %e5.2 = extractvalue {i32,i32,i32,i32} %t5, 2
  %w5.2 = insertelement <4 x i32> %w5.1, i32 %e5.2, i32 2
  %e5.3 = extractvalue {i32,i32,i32,i32} %t5, 3
  %v5 = insertelement <4 x i32> %w5.2, i32 %e5.3, i32 3
  %k6 = or disjoint i32 %k, 96
  %z6 = sext i32 %k6 to i64
  %m6 = mul nsw i64 %z6, %S
  %p6 = getelementptr i8, ptr addrspace(1) %b, i64 %m6
  %t6 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p6)
  %e6.0 = extractvalue {i32,i32,i32,i32} %t6, 0
  %w6.0 = insertelement <4 x i32> poison, i32 %e6.0, i32 0
  %e6.1 = extractvalue {i32,i32,i32,i32} %t6, 1
  %w6.1 = insertelement <4 x i32> %w6.0, i32 %e6.1, i32 1
  %e6.2 = extractvalue {i32,i32,i32,i32} %t6, 2
  %w6.2 = insertelement <4 x i32> %w6.1, i32 %e6.2, i32 2
  %e6.3 = extractvalue {i32,i32,i32,i32} %t6, 3
  %v6 = insertelement <4 x i32> %w6.2, i32 %e6.3, i32 3
  %k7 = or disjoint i32 %k, 112
  %z7 = sext i32 %k7 to i64
  %m7 = mul nsw i64 %z7, %S
  %p7 = getelementptr i8, ptr addrspace(1) %b, i64 %m7
  %t7 = call {i32,i32,i32,i32} asm sideeffect "ld.global.v4.b32 { $0, $1, $2, $3 }, [ $4 + 0 ];", "=r,=r,=r,=r,l"(ptr addrspace(1) %p7)
  %e7.0 = extractvalue {i32,i32,i32,i32} %t7, 0
  %w7.0 = insertelement <4 x i32> poison, i32 %e7.0, i32 0
  %e7.1 = extractvalue {i32,i32,i32,i32} %t7, 1
  %w7.1 = insertelement <4 x i32> %w7.0, i32 %e7.1, i32 1
  %e7.2 = extractvalue {i32,i32,i32,i32} %t7, 2
  %w7.2 = insertelement <4 x i32> %w7.1, i32 %e7.2, i32 2
  %e7.3 = extractvalue {i32,i32,i32,i32} %t7, 3
  %v7 = insertelement <4 x i32> %w7.2, i32 %e7.3, i32 3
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
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx80" nounwind "nvvm.reqntid"="256" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
