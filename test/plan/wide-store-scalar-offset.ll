; A store of more than 8 bytes keeps its constant scalar offset on gfx94x and gfx95x, or LLVM
; would let the next instruction overwrite its data too soon.

; RUN: %check respell %s > %t.ll
; RUN: %every-plan --may-keep %t.ll FileCheck %s
; RUN: %if llvm-20+ %{ sed 's/gfx942/gfx950/' %t.ll > %t.newer.ll && \
; RUN:   %every-plan --may-keep %t.newer.ll FileCheck %s %}
; RUN: sed 's/gfx942/gfx90a/' %t.ll > %t.older.ll
; RUN: %every-plan --first scalar %t.older.ll FileCheck %s --check-prefix=OLDER

; CHECK-COUNT-2: buffer.store.v4f32({{.*}}, i32 0, i32 0)
; OLDER: buffer.store.v4f32({{.*}}, i32 8192, i32 0)

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %p, ptr addrspace(1) %q, float %s) "target-cpu"="gfx942" {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 2147483646, i32 159744)
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 64}
  %g = getelementptr <4 x float>, ptr addrspace(1) %q, i32 %t
  %v = load <4 x float>, ptr addrspace(1) %g
  %l = shl i32 %t, 4
  %a = add i32 %l, 8192
  %b = add i32 %l, 16384
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %v, ptr addrspace(8) %r, i32 %a, i32 0, i32 0)
  call void @llvm.amdgcn.sched.barrier(i32 0)
  %w = fmul <4 x float> %v, %v
  call void @llvm.amdgcn.sched.barrier(i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %w, ptr addrspace(8) %r, i32 %b, i32 0, i32 0)
  ret void
}
