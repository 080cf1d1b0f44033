; What is written of a private struct goes into registers, and the rest is read where it was passed.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=arrays>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @closed(
; CHECK-NOT: addrspace(5)
; CHECK-COUNT-3: load i32, ptr addrspace(4)
; CHECK-COUNT-3: select
; CHECK-NOT: addrspace(5)
; CHECK: ret void
define amdgpu_kernel void @closed(ptr addrspace(1) %p, ptr addrspace(4) byref([4 x i32]) align 4 %given, i32 %d, i32 %e) #0 {
  %own = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) %own, ptr addrspace(4) %given, i32 16, i1 false)
  %d.low = and i32 %d, 1
  %e.low = and i32 %e, 1
  %extent.at = getelementptr i32, ptr addrspace(5) %own, i32 %d.low
  %extent = load i32, ptr addrspace(5) %extent.at
  %at = getelementptr i8, ptr addrspace(5) %own, i32 8
  %to = getelementptr i32, ptr addrspace(5) %at, i32 %d.low
  store i32 %extent, ptr addrspace(5) %to
  %from = getelementptr i32, ptr addrspace(5) %at, i32 %e.low
  %result = load i32, ptr addrspace(5) %from
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK: %result = load i32, ptr addrspace(5)
define amdgpu_kernel void @escapes(ptr addrspace(1) %p, ptr addrspace(4) byref([4 x i32]) align 4 %given, i32 %d, i32 %e) #0 {
  %own = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) %own, ptr addrspace(4) %given, i32 16, i1 false)
  %d.low = and i32 %d, 1
  %e.low = and i32 %e, 1
  %extent.at = getelementptr i32, ptr addrspace(5) %own, i32 %d.low
  %extent = load i32, ptr addrspace(5) %extent.at
  %at = getelementptr i8, ptr addrspace(5) %own, i32 8
  %to = getelementptr i32, ptr addrspace(5) %at, i32 %d.low
  store i32 %extent, ptr addrspace(5) %to
  store ptr addrspace(5) %at, ptr addrspace(1) %p
  %from = getelementptr i32, ptr addrspace(5) %at, i32 %e.low
  %result = load i32, ptr addrspace(5) %from
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @half_a_slot(
; CHECK: %result = load i32, ptr addrspace(5)
define amdgpu_kernel void @half_a_slot(ptr addrspace(1) %p, ptr addrspace(4) byref([4 x i32]) align 4 %given, i32 %d, i32 %e) #0 {
  %own = alloca [4 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i32(ptr addrspace(5) %own, ptr addrspace(4) %given, i32 16, i1 false)
  %d.low = and i32 %d, 1
  %e.low = and i32 %e, 1
  %extent.at = getelementptr i32, ptr addrspace(5) %own, i32 %d.low
  %extent = load i32, ptr addrspace(5) %extent.at
  %at = getelementptr i8, ptr addrspace(5) %own, i32 8
  %to = getelementptr i32, ptr addrspace(5) %at, i32 %d.low
  store i32 %extent, ptr addrspace(5) %to
  store i16 0, ptr addrspace(5) %at
  %from = getelementptr i32, ptr addrspace(5) %at, i32 %e.low
  %result = load i32, ptr addrspace(5) %from
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @shorter_than_its_slot(
; CHECK: %y = load <3 x half>
define void @shorter_than_its_slot(ptr addrspace(1) %p, i32 noundef %d, <3 x half> %a, <3 x half> %b) #0 {
  %at = alloca [14 x i8], align 8, addrspace(5)
  store <3 x half> %a, ptr addrspace(5) %at
  %to = getelementptr inbounds i64, ptr addrspace(5) %at, i32 %d
  store <3 x half> %b, ptr addrspace(5) %to
  %y = load <3 x half>, ptr addrspace(5) %at
  store <3 x half> %y, ptr addrspace(1) %p
  ret void
}

declare void @llvm.memcpy.p5.p4.i32(ptr addrspace(5), ptr addrspace(4), i32, i1)

attributes #0 = { "target-cpu"="gfx942" }
