; Two shifts by a word, with a sum between them, are an extension.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=shifts>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @by_a_word(
; CHECK-NEXT: [[WORD:%.*]] = trunc i64 %j to i32
; CHECK-NEXT: [[SUM:%.*]] = add i32 [[WORD]], 1
; CHECK-NEXT: sext i32 [[SUM]] to i64
define void @by_a_word(ptr addrspace(1) %p, i64 %j) #0 {
  %high = shl i64 %j, 32
  %sum = add i64 %high, 4294967296
  %next = ashr exact i64 %sum, 32
  %to = getelementptr float, ptr addrspace(1) %p, i64 %next
  store float 0.0, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @by_less(
; CHECK: %next = ashr exact i64 %sum, 30
define void @by_less(ptr addrspace(1) %p, i64 %j) #0 {
  %high = shl i64 %j, 32
  %sum = add i64 %high, 4294967296
  %next = ashr exact i64 %sum, 30
  %to = getelementptr float, ptr addrspace(1) %p, i64 %next
  store float 0.0, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
