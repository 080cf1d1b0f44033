; RUN: %near-ideal %s assume-no-wrap

; The ideal is wrong where %xi is just below zero, so it needs the promise.
; RUN: not %near-ideal %s | FileCheck %s --implicit-check-not=WORSE
; CHECK: no plan comes close

; constant hidden under select(mask, off, 0x80000000); needs num_records < 2^31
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
  %rb = mul i32 %row, %stride
  %x = add i32 %rb, %col
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s0 = phi <4 x i32> [ zeroinitializer, %entry ], [ %s8, %loop ]
  fence syncscope("workgroup") seq_cst
  %m = icmp slt i32 %row, %lim
  %xi = add i32 %x, %i
  %a0 = add i32 %xi, 0
  %o0 = select i1 %m, i32 %a0, i32 -2147483648
  %v0 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o0, i32 0, i32 0)
  %a1 = add i32 %xi, 256
  %o1 = select i1 %m, i32 %a1, i32 -2147483648
  %v1 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o1, i32 0, i32 0)
  %a2 = add i32 %xi, 512
  %o2 = select i1 %m, i32 %a2, i32 -2147483648
  %v2 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o2, i32 0, i32 0)
  %a3 = add i32 %xi, 768
  %o3 = select i1 %m, i32 %a3, i32 -2147483648
  %v3 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o3, i32 0, i32 0)
  %a4 = add i32 %xi, 1024
  %o4 = select i1 %m, i32 %a4, i32 -2147483648
  %v4 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o4, i32 0, i32 0)
  %a5 = add i32 %xi, 1280
  %o5 = select i1 %m, i32 %a5, i32 -2147483648
  %v5 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o5, i32 0, i32 0)
  %a6 = add i32 %xi, 1536
  %o6 = select i1 %m, i32 %a6, i32 -2147483648
  %v6 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %rs, i32 %o6, i32 0, i32 0)
  %a7 = add i32 %xi, 1792
  %o7 = select i1 %m, i32 %a7, i32 -2147483648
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
