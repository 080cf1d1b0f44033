; The quotient of the next element is counted on from that of the first.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=consecutive>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @even(
; CHECK: %row0 = udiv
; CHECK-NOT: udiv
; CHECK: [[CARRY:%.*]] = zext i1
; CHECK-NEXT: add i32 %row0, [[CARRY]]
define void @even(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %i, i32 %n) #0 {
  %first = shl i32 %i, 1
  %second = add i32 %first, 1
  %row0 = udiv i32 %first, %n
  store i32 %row0, ptr addrspace(1) %p
  %row1 = udiv i32 %second, %n
  store i32 %row1, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: %row1 = udiv
define void @may_wrap(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %i, i32 %n) #0 {
  %first = xor i32 %i, 5
  %second = add i32 %first, 1
  %row0 = udiv i32 %first, %n
  store i32 %row0, ptr addrspace(1) %p
  %row1 = udiv i32 %second, %n
  store i32 %row1, ptr addrspace(1) %q
  ret void
}

; CHECK-LABEL: @exact(
; CHECK: %q0 = udiv i32
; CHECK-NOT: udiv
define void @exact(ptr addrspace(1) %p, ptr addrspace(1) %o, i32 noundef %n) #0 {
entry:
  %i = and i32 %n, 255
  %q0 = udiv exact i32 %i, %n
  %first = icmp eq i32 %i, 0
  %s = select i1 %first, i32 %q0, i32 7
  store i32 %s, ptr addrspace(1) %o
  %i1 = add i32 %i, 1
  %q1 = udiv i32 %i1, %n
  store i32 %q1, ptr addrspace(1) %p
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
