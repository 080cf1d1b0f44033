; A hash of 64 bits gets a multiplier. The back end has a short way for an index.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=divide>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @hash(
; CHECK: udiv i64 -1,
; CHECK: loop:
; CHECK-NOT: urem
; CHECK: mul i128
define void @hash(ptr addrspace(1) %p, i64 %seed, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ %seed, %entry ], [ %next, %loop ]
  %next = mul i64 %i, -7046029254386353131
  %slot = urem i64 %next, %n
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %slot
  %key = load i32, ptr addrspace(1) %at
  %is_free = icmp eq i32 %key, 0
  br i1 %is_free, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @index(
; CHECK: %slot = urem i64
define void @index(ptr addrspace(1) %p, i64 %seed, i64 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ %seed, %entry ], [ %next, %loop ]
  %next = add i64 %i, 7
  %slot = urem i64 %next, %n
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %slot
  %key = load i32, ptr addrspace(1) %at
  %is_free = icmp eq i32 %key, 0
  br i1 %is_free, label %done, label %loop
done:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
