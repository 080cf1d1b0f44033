; The estimate weighs each loop by its trips, as ScalarEvolution counts them, and by 4 if it can't.
; RUN: %opt -passes='print<gepsink>' -disable-output %s 2>&1 | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; 10 * (3 + 1) + 10 * 7 * 4 + 2
; CHECK-LABEL: gepsink for known:
; CHECK: 10 instructions, 8 in loops, 322 executed
define amdgpu_kernel void @known(ptr addrspace(1) %p) "target-cpu"="gfx942" {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  store volatile i32 %j, ptr addrspace(1) %p
  %j.next = add i32 %j, 3
  %more.j = icmp ult i32 %j.next, 20
  br i1 %more.j, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %more.i = icmp ne i32 %i.next, 10
  br i1 %more.i, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: gepsink for unknown:
; CHECK: 6 instructions, 4 in loops, 18 executed
define amdgpu_kernel void @unknown(ptr addrspace(1) %p, i32 %n) "target-cpu"="gfx942" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
