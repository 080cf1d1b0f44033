; On NVPTX, the body of an OpenMP loop gets a guard on the strides that it finds through its pointer. One
; with a barrier gets none, since the threads of a block may find others, and nor does any other function.
; RUN: %opt -passes='gepsink<plan=narrow+guard>' -S %s | FileCheck %s
; RUN: %check files --passes='gepsink<plan=narrow+guard>' %s

target triple = "nvptx64-nvidia-cuda"

@data = external global ptr
@stride = external addrspace(4) constant i64
@size = external addrspace(4) constant i64

; CHECK-LABEL: define {{.*}} @body(
; CHECK: gepsink.general
define internal void @body(i32 %i, ptr %view) #0 {
  %p = load ptr, ptr %view
  %at = getelementptr i8, ptr %view, i64 8
  %stride = load i64, ptr %at
  %at.size = getelementptr i8, ptr %view, i64 16
  %size = load i64, ptr %at.size
  %flat = zext i32 %i to i64
  %row = sdiv i64 %flat, %size
  %column = srem i64 %flat, %size
  %start = mul nsw i64 %row, %stride
  %index = add nsw i64 %start, %column
  %cell = getelementptr float, ptr %p, i64 %index
  store float 0.0, ptr %cell
  ret void
}

; CHECK-LABEL: define {{.*}} @waits(
; CHECK-NOT: gepsink.general
define internal void @waits(i32 %i, ptr %view) #0 {
  %p = load ptr, ptr %view
  %at = getelementptr i8, ptr %view, i64 8
  %stride = load i64, ptr %at
  %at.size = getelementptr i8, ptr %view, i64 16
  %size = load i64, ptr %at.size
  %flat = zext i32 %i to i64
  %row = sdiv i64 %flat, %size
  %column = srem i64 %flat, %size
  %start = mul nsw i64 %row, %stride
  %index = add nsw i64 %start, %column
  %cell = getelementptr float, ptr %p, i64 %index
  call void @barrier()
  store float 0.0, ptr %cell
  ret void
}

; Its sizes are constants, but its pointer picks among them.
; CHECK-LABEL: define {{.*}} @picks(
; CHECK-NOT: gepsink.general
define internal void @picks(i32 %i, ptr %view) #0 {
  %p = load ptr, ptr @data
  %stride = load i64, ptr addrspace(4) @stride
  %given = load i64, ptr addrspace(4) @size
  %is.absent = icmp eq ptr %view, null
  %size = select i1 %is.absent, i64 %stride, i64 %given
  %flat = zext i32 %i to i64
  %row = sdiv i64 %flat, %size
  %column = srem i64 %flat, %size
  %start = mul nsw i64 %row, %stride
  %index = add nsw i64 %start, %column
  %cell = getelementptr float, ptr %p, i64 %index
  call void @barrier()
  store float 0.0, ptr %cell
  ret void
}

; CHECK-LABEL: define {{.*}} @other(
; CHECK-NOT: gepsink.general
define internal void @other(i32 %i, ptr %view) #0 {
  %p = load ptr, ptr %view
  %at = getelementptr i8, ptr %view, i64 8
  %stride = load i64, ptr %at
  %at.size = getelementptr i8, ptr %view, i64 16
  %size = load i64, ptr %at.size
  %flat = zext i32 %i to i64
  %row = sdiv i64 %flat, %size
  %column = srem i64 %flat, %size
  %start = mul nsw i64 %row, %stride
  %index = add nsw i64 %start, %column
  %cell = getelementptr float, ptr %p, i64 %index
  store float 0.0, ptr %cell
  ret void
}

define ptx_kernel void @kernel(ptr %view) #0 {
  call void @__kmpc_for_static_loop_4u(ptr @body, ptr %view)
  call void @__kmpc_for_static_loop_4u(ptr @waits, ptr %view)
  call void @__kmpc_for_static_loop_4u(ptr @picks, ptr %view)
  call void @elsewhere(ptr @other, ptr %view)
  ret void
}

declare void @__kmpc_for_static_loop_4u(ptr, ptr)
declare void @elsewhere(ptr, ptr)
declare void @barrier() convergent
attributes #0 = { "target-cpu"="sm_90" }
