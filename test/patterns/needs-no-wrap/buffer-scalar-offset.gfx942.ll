; RUN: %near-ideal %s assume-no-wrap
; RUN: not %near-ideal %s | FileCheck %s --implicit-check-not=WORSE
; CHECK: no plan comes close

; per-row offset phis whose differences are uniform -> one voffset + soffset (ONLY valid if stride >= 0 and nothing wraps)
target triple = "amdgcn-amd-amdhsa"
@smem = external addrspace(3) global [0 x i8], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n, i32 %stride, i32 %lim) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %r0 = lshr i32 %tid, 3
  %row = and i32 %r0, 15
  %c0 = and i32 %tid, 7
  %col = shl nuw nsw i32 %c0, 4
  %rs = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 2147483646, i32 159744)
  %step = shl i32 %stride, 7
  %k0 = or disjoint i32 %row, 0
  %m0 = mul i32 %k0, %stride
  %x0 = add i32 %m0, %col
  %k1 = or disjoint i32 %row, 16
  %m1 = mul i32 %k1, %stride
  %x1 = add i32 %m1, %col
  %k2 = or disjoint i32 %row, 32
  %m2 = mul i32 %k2, %stride
  %x2 = add i32 %m2, %col
  %k3 = or disjoint i32 %row, 48
  %m3 = mul i32 %k3, %stride
  %x3 = add i32 %m3, %col
  %k4 = or disjoint i32 %row, 64
  %m4 = mul i32 %k4, %stride
  %x4 = add i32 %m4, %col
  %k5 = or disjoint i32 %row, 80
  %m5 = mul i32 %k5, %stride
  %x5 = add i32 %m5, %col
  %k6 = or disjoint i32 %row, 96
  %m6 = mul i32 %k6, %stride
  %x6 = add i32 %m6, %col
  %k7 = or disjoint i32 %row, 112
  %m7 = mul i32 %k7, %stride
  %x7 = add i32 %m7, %col
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s0 = phi <4 x i32> [ zeroinitializer, %entry ], [ %s8, %loop ]
  %p0 = phi i32 [ %x0, %entry ], [ %n0, %loop ]
  %p1 = phi i32 [ %x1, %entry ], [ %n1, %loop ]
  %p2 = phi i32 [ %x2, %entry ], [ %n2, %loop ]
  %p3 = phi i32 [ %x3, %entry ], [ %n3, %loop ]
  %p4 = phi i32 [ %x4, %entry ], [ %n4, %loop ]
  %p5 = phi i32 [ %x5, %entry ], [ %n5, %loop ]
  %p6 = phi i32 [ %x6, %entry ], [ %n6, %loop ]
  %p7 = phi i32 [ %x7, %entry ], [ %n7, %loop ]
  fence syncscope("workgroup") seq_cst
  %n0 = add i32 %p0, %step
  %o0 = shl i32 %p0, 1
  %v0 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o0, i32 0, i32 0)
  %n1 = add i32 %p1, %step
  %o1 = shl i32 %p1, 1
  %v1 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o1, i32 0, i32 0)
  %n2 = add i32 %p2, %step
  %o2 = shl i32 %p2, 1
  %v2 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o2, i32 0, i32 0)
  %n3 = add i32 %p3, %step
  %o3 = shl i32 %p3, 1
  %v3 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o3, i32 0, i32 0)
  %n4 = add i32 %p4, %step
  %o4 = shl i32 %p4, 1
  %v4 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o4, i32 0, i32 0)
  %n5 = add i32 %p5, %step
  %o5 = shl i32 %p5, 1
  %v5 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o5, i32 0, i32 0)
  %n6 = add i32 %p6, %step
  %o6 = shl i32 %p6, 1
  %v6 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o6, i32 0, i32 0)
  %n7 = add i32 %p7, %step
  %o7 = shl i32 %p7, 1
  %v7 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o7, i32 0, i32 0)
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
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8), i32, i32, i32)
attributes #0 = { "target-cpu"="gfx942" nounwind "amdgpu-flat-work-group-size"="1,256" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
