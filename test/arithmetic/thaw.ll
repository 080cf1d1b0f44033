; A freeze goes, with the flags before it, unless a leaf may be poison.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=thaw>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @defined(
; CHECK-NEXT: %sum = add i32 %a, %b
; CHECK-NEXT: ret i32 %sum
define i32 @defined(i32 noundef %a, i32 noundef %b) #0 {
  %sum = add nsw i32 %a, %b
  %frozen = freeze i32 %sum
  ret i32 %frozen
}

; CHECK-LABEL: @may_be_poison(
; CHECK-NEXT: %sum = add nsw i32 %a, %b
; CHECK: ret i32 %frozen
define i32 @may_be_poison(i32 noundef %a, i32 %b) #0 {
  %sum = add nsw i32 %a, %b
  %frozen = freeze i32 %sum
  ret i32 %frozen
}

; CHECK-LABEL: @long_shift(
; CHECK: ret i32 %frozen
define i32 @long_shift(i32 noundef %a, i32 noundef %b) #0 {
  %shifted = shl i32 %a, %b
  %frozen = freeze i32 %shifted
  ret i32 %frozen
}

; The switch shows only that this trip's value is defined.
; CHECK-LABEL: @earlier_trip(
; CHECK: %f = freeze i32 %old
define amdgpu_kernel void @earlier_trip(ptr addrspace(1) %p, i32 %a) #0 {
entry:
  br label %head
head:
  %old = phi i32 [ 0, %entry ], [ %x, %latch ]
  %second = phi i1 [ false, %entry ], [ true, %latch ]
  %by = phi i32 [ 40, %entry ], [ 1, %latch ]
  %x = shl i32 1, %by
  br i1 %second, label %test, label %latch
test:
  switch i32 %x, label %use [ i32 5, label %end ]
use:
  %f = freeze i32 %old
  %low = and i32 %f, 4
  %at = getelementptr i8, ptr addrspace(1) %p, i32 %low
  store i32 1, ptr addrspace(1) %at
  br label %end
latch:
  br label %head
end:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
