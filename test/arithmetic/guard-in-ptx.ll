; Inline asm is copied only if its labels and declarations are its own.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=lanes+guard+narrow>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @local(
; CHECK: %gepsink.large = icmp uge i64 %width, 1073741734
; CHECK: udiv i32
; CHECK: sdiv i64
define ptx_kernel void @local(ptr addrspace(1) %p, i64 noundef %width) #0 {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %lane to i64
  %row = sdiv i64 %i, %width
  call void asm sideeffect "{ .reg .b64 t; again: mov.b64 t, $1; st.global.b64 [$0], t; }", "l,l"(ptr addrspace(1) %p, i64 %row)
  ret void
}

; CHECK-LABEL: @declares(
; CHECK-NOT: gepsink
; CHECK: ret void
define ptx_kernel void @declares(ptr addrspace(1) %p, i64 noundef %width) #0 {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %lane to i64
  %row = sdiv i64 %i, %width
  call void asm sideeffect ".reg .b64 t; mov.b64 t, $1; st.global.b64 [$0], t;", "l,l"(ptr addrspace(1) %p, i64 %row)
  ret void
}

; CHECK-LABEL: @has_a_label(
; CHECK-NOT: gepsink
; CHECK: ret void
define ptx_kernel void @has_a_label(ptr addrspace(1) %p, i64 noundef %width) #0 {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %lane to i64
  %row = sdiv i64 %i, %width
  call void asm sideeffect "again: st.global.b64 [$0], $1;", "l,l"(ptr addrspace(1) %p, i64 %row)
  ret void
}

; All lanes of a warp must run the same `mma`.
; CHECK-LABEL: @multiplies_matrices(
; CHECK-NOT: gepsink
; CHECK: ret void
define ptx_kernel void @multiplies_matrices(ptr addrspace(1) %p, ptr addrspace(1) %view, ptr byval([2 x i64]) %own, i32 %at) #0 {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = zext i32 %lane to i64
  %odd = and i64 %i, 1
  %big = shl i64 %odd, 40
  %mine = or i64 %big, 3
  %slot = getelementptr i64, ptr %own, i32 %at
  store i64 %mine, ptr %slot
  %width = load i64, ptr %own
  %row = sdiv i64 %i, %width
  %x = sitofp i64 %row to double
  %d = call {double, double} @llvm.nvvm.mma.m8n8k4.row.col.f64(double %x, double 1.0, double 1.0, double 1.0)
  %to = getelementptr {double, double}, ptr addrspace(1) %p, i32 %lane
  store {double, double} %d, ptr addrspace(1) %to
  ret void
}

declare {double, double} @llvm.nvvm.mma.m8n8k4.row.col.f64(double, double, double, double)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

attributes #0 = { "target-cpu"="sm_90" }
