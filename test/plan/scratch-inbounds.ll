; A scratch offset folds only from an inbounds GEP. A step is one if both its ends
; are accessed, which a volatile access does not show.

; RUN: %opt -passes='gepsink<plan=1>' -S %s \
; RUN:   | FileCheck %s -DFLAGS='inbounds%if llvm-19+ %{ nuw%}'

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @accessed(
; CHECK: [[AT1:%.+]] = getelementptr [[FLAGS]] i8, ptr addrspace(5) %p0, i32 40
; CHECK-NEXT: store i32 1, ptr addrspace(5) [[AT1]]
define void @accessed(ptr addrspace(5) %p, i32 %i) #0 {
  %p0 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  %i1 = add i32 %i, 10
  %p1 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i1
  store i32 0, ptr addrspace(5) %p0
  store i32 1, ptr addrspace(5) %p1
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NOT: {{nuw|inbounds i8}}
define void @volatile(ptr addrspace(5) %p, i32 %i) #0 {
  %p0 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  %i1 = add i32 %i, 10
  %p1 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i1
  store volatile i32 0, ptr addrspace(5) %p0
  store i32 1, ptr addrspace(5) %p1
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK-NOT: {{nuw|inbounds i8}}
define void @guarded(ptr addrspace(5) %p, i32 %i, i1 %c) #0 {
  %p0 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i
  %i1 = add i32 %i, 10
  %p1 = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %i1
  br i1 %c, label %then, label %join

then:
  store i32 0, ptr addrspace(5) %p0
  br label %join

join:
  store i32 1, ptr addrspace(5) %p1
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
