; A flat offset folds only from an inbounds GEP. A step is one if both its ends
; are accessed, which a volatile access does not show, and are in one object.

; RUN: %opt -passes='gepsink<plan=1>' -S %s \
; RUN:   | FileCheck %s -DFLAGS='inbounds%if llvm-19+ %{ nuw%}'

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @accessed(
; CHECK: [[AT1:%.+]] = getelementptr [[FLAGS]] i8, ptr %p0, i64 40
; CHECK-NEXT: store i32 1, ptr [[AT1]]
define void @accessed(ptr %p, i64 %i) #0 {
  %p0 = getelementptr inbounds i32, ptr %p, i64 %i
  %i1 = add i64 %i, 10
  %p1 = getelementptr inbounds i32, ptr %p, i64 %i1
  store i32 0, ptr %p0
  store i32 1, ptr %p1
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NOT: {{nuw|inbounds i8}}
define void @volatile(ptr %p, i64 %i) #0 {
  %p0 = getelementptr inbounds i32, ptr %p, i64 %i
  %i1 = add i64 %i, 10
  %p1 = getelementptr inbounds i32, ptr %p, i64 %i1
  store volatile i32 0, ptr %p0
  store i32 1, ptr %p1
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK-NOT: {{nuw|inbounds i8}}
define void @guarded(ptr %p, i64 %i, i1 %c) #0 {
  %p0 = getelementptr inbounds i32, ptr %p, i64 %i
  %i1 = add i64 %i, 10
  %p1 = getelementptr inbounds i32, ptr %p, i64 %i1
  br i1 %c, label %then, label %join

then:
  store i32 0, ptr %p0
  br label %join

join:
  store i32 1, ptr %p1
  ret void
}

; CHECK-LABEL: @maybe_two_objects(
; CHECK-NOT: inbounds
define void @maybe_two_objects(i64 %address, i64 %i) #0 {
  %p = inttoptr i64 %address to ptr
  %p0 = getelementptr i32, ptr %p, i64 %i
  %i1 = add i64 %i, 10
  %p1 = getelementptr i32, ptr %p, i64 %i1
  store i32 0, ptr %p0
  store i32 1, ptr %p1
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
