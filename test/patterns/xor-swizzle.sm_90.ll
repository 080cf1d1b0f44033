; RUN: %near-ideal %s

; x ^ C where the high bits of C are known zero in x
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
  %r7 = shl nuw nsw i32 %row, 7
  %sw = shl i32 %tid, 1
  %sm = and i32 %sw, 112
  %x0 = or disjoint i32 %r7, %col
  %x = xor i32 %x0, %sm
  %y0 = xor i32 %x, 0
  %p0 = getelementptr i8, ptr addrspace(3) @smem, i32 %y0
  %y1 = xor i32 %x, 16
  %p1 = getelementptr i8, ptr addrspace(3) @smem, i32 %y1
  %y2 = xor i32 %x, 32
  %p2 = getelementptr i8, ptr addrspace(3) @smem, i32 %y2
  %y3 = xor i32 %x, 48
  %p3 = getelementptr i8, ptr addrspace(3) @smem, i32 %y3
  %y4 = xor i32 %x, 2048
  %p4 = getelementptr i8, ptr addrspace(3) @smem, i32 %y4
  %y5 = xor i32 %x, 2064
  %p5 = getelementptr i8, ptr addrspace(3) @smem, i32 %y5
  %y6 = xor i32 %x, 2080
  %p6 = getelementptr i8, ptr addrspace(3) @smem, i32 %y6
  %y7 = xor i32 %x, 2096
  %p7 = getelementptr i8, ptr addrspace(3) @smem, i32 %y7
  %y8 = xor i32 %x, 4096
  %p8 = getelementptr i8, ptr addrspace(3) @smem, i32 %y8
  %y9 = xor i32 %x, 4112
  %p9 = getelementptr i8, ptr addrspace(3) @smem, i32 %y9
  %y10 = xor i32 %x, 4128
  %p10 = getelementptr i8, ptr addrspace(3) @smem, i32 %y10
  %y11 = xor i32 %x, 4144
  %p11 = getelementptr i8, ptr addrspace(3) @smem, i32 %y11
  %y12 = xor i32 %x, 6144
  %p12 = getelementptr i8, ptr addrspace(3) @smem, i32 %y12
  %y13 = xor i32 %x, 6160
  %p13 = getelementptr i8, ptr addrspace(3) @smem, i32 %y13
  %y14 = xor i32 %x, 6176
  %p14 = getelementptr i8, ptr addrspace(3) @smem, i32 %y14
  %y15 = xor i32 %x, 6192
  %p15 = getelementptr i8, ptr addrspace(3) @smem, i32 %y15
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s0 = phi <4 x i32> [ zeroinitializer, %entry ], [ %s16, %loop ]
  call void @llvm.nvvm.barrier0()
  %v0 = load <4 x i32>, ptr addrspace(3) %p0, align 16
  %v1 = load <4 x i32>, ptr addrspace(3) %p1, align 16
  %v2 = load <4 x i32>, ptr addrspace(3) %p2, align 16
  %v3 = load <4 x i32>, ptr addrspace(3) %p3, align 16
  %v4 = load <4 x i32>, ptr addrspace(3) %p4, align 16
  %v5 = load <4 x i32>, ptr addrspace(3) %p5, align 16
  %v6 = load <4 x i32>, ptr addrspace(3) %p6, align 16
  %v7 = load <4 x i32>, ptr addrspace(3) %p7, align 16
  %v8 = load <4 x i32>, ptr addrspace(3) %p8, align 16
  %v9 = load <4 x i32>, ptr addrspace(3) %p9, align 16
  %v10 = load <4 x i32>, ptr addrspace(3) %p10, align 16
  %v11 = load <4 x i32>, ptr addrspace(3) %p11, align 16
  %v12 = load <4 x i32>, ptr addrspace(3) %p12, align 16
  %v13 = load <4 x i32>, ptr addrspace(3) %p13, align 16
  %v14 = load <4 x i32>, ptr addrspace(3) %p14, align 16
  %v15 = load <4 x i32>, ptr addrspace(3) %p15, align 16
  %s1 = xor <4 x i32> %s0, %v0
  %s2 = xor <4 x i32> %s1, %v1
  %s3 = xor <4 x i32> %s2, %v2
  %s4 = xor <4 x i32> %s3, %v3
  %s5 = xor <4 x i32> %s4, %v4
  %s6 = xor <4 x i32> %s5, %v5
  %s7 = xor <4 x i32> %s6, %v6
  %s8 = xor <4 x i32> %s7, %v7
  %s9 = xor <4 x i32> %s8, %v8
  %s10 = xor <4 x i32> %s9, %v9
  %s11 = xor <4 x i32> %s10, %v10
  %s12 = xor <4 x i32> %s11, %v11
  %s13 = xor <4 x i32> %s12, %v12
  %s14 = xor <4 x i32> %s13, %v13
  %s15 = xor <4 x i32> %s14, %v14
  %s16 = xor <4 x i32> %s15, %v15
  %i.next = add nuw nsw i32 %i, 128
  %go = icmp slt i32 %i.next, %n
  br i1 %go, label %loop, label %exit, !llvm.loop !0
exit:
  %o = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %tid
  store <4 x i32> %s16, ptr addrspace(1) %o
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx80" nounwind "nvvm.reqntid"="256" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
