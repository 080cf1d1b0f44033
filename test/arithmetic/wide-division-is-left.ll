; A division of 64 bits that the plan leaves gets a remark.
; RUN: %opt -disable-output -passes='gepsink<plan=narrow>' -pass-remarks-missed=gepsink %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not='divisions of 64 bits'

target triple = "amdgcn-amd-amdhsa"

; CHECK: divisions of 64 bits that are left: 1; {{.*}} in wide
define void @wide(ptr addrspace(1) %p, i64 %i, i64 %n) #0 {
  %row = udiv i64 %i, %n
  store i64 %row, ptr addrspace(1) %p
  ret void
}

define void @narrowed(ptr addrspace(1) %p, i32 %i, i32 %n) #0 {
  %i.wide = zext i32 %i to i64
  %n.wide = zext i32 %n to i64
  %row = udiv i64 %i.wide, %n.wide
  store i64 %row, ptr addrspace(1) %p
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
