; A kernel's own constants may show that no real launch passes a test.

; RUN: %opt -passes='gepsink<plan=narrow+guard>' -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @small_planes(
; CHECK: gepsink.guard:
define amdgpu_kernel void @small_planes(ptr addrspace(1) %p, i64 %first, i64 %n) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %i = add i64 %first, %lane
  %plane = udiv i64 %i, 3000000
  %column = urem i64 %i, %n
  %at = getelementptr i64, ptr addrspace(1) %p, i64 %column
  store i64 %plane, ptr addrspace(1) %at
  ret void
}

; An index below 2^30 would never leave the first plane.
; CHECK-LABEL: @large_planes(
; CHECK-NOT: gepsink.guard:
define amdgpu_kernel void @large_planes(ptr addrspace(1) %p, i64 %first, i64 %n) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %i = add i64 %first, %lane
  %plane = udiv i64 %i, 3000000000
  %column = urem i64 %i, %n
  %at = getelementptr i64, ptr addrspace(1) %p, i64 %column
  store i64 %plane, ptr addrspace(1) %at
  ret void
}

; Another kernel serves the small sizes.
; CHECK-LABEL: @only_large(
; CHECK-NOT: gepsink.guard:
define amdgpu_kernel void @only_large(ptr addrspace(1) %p, i64 %n) #0 {
  %large = icmp ugt i64 %n, 2147483647
  br i1 %large, label %work, label %exit
work:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %i = add i64 %n, %lane
  %column = urem i64 %i, %n
  %at = getelementptr i64, ptr addrspace(1) %p, i64 %column
  store i64 %i, ptr addrspace(1) %at
  br label %exit
exit:
  ret void
}

; Only a page number of 0 would pass a test of %start.
; CHECK-LABEL: @large_pages(
; CHECK-NOT: gepsink.guard:
define amdgpu_kernel void @large_pages(ptr addrspace(1) %p, i64 %page, i64 %n) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %start = mul i64 %page, 5000000000
  %i = add i64 %start, %lane
  %column = urem i64 %i, %n
  %low = and i64 %column, 255
  %at = getelementptr i64, ptr addrspace(1) %p, i64 %low
  store i64 %i, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx942" }
