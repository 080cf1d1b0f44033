; An aligned run of elements passes no multiple of a divisor that is aligned as well.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=ranges>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @last(
; CHECK: [[REST:%.*]] = urem i32 %first, 96
; CHECK-NEXT: add i32 [[REST]], 7
define ptx_kernel void @last(ptr %p, i32 %i) {
  %first = and i32 %i, 1073741816
  %at = add i32 %first, 7
  %channel = srem i32 %at, 96
  %to = getelementptr float, ptr %p, i32 %channel
  store float 0.0, ptr %to
  ret void
}

; CHECK-LABEL: @next_run(
; CHECK: urem i32 %at, 96
define ptx_kernel void @next_run(ptr %p, i32 %i) {
  %first = and i32 %i, 1073741816
  %at = add i32 %first, 8
  %channel = srem i32 %at, 96
  %to = getelementptr float, ptr %p, i32 %channel
  store float 0.0, ptr %to
  ret void
}

; CHECK-LABEL: @less_aligned_divisor(
; CHECK: urem i32 %at, 100
define ptx_kernel void @less_aligned_divisor(ptr %p, i32 %i) {
  %first = and i32 %i, 1073741816
  %at = add i32 %first, 7
  %channel = srem i32 %at, 100
  %to = getelementptr float, ptr %p, i32 %channel
  store float 0.0, ptr %to
  ret void
}

; CHECK-LABEL: @may_be_negative(
; CHECK: srem i32 %at, 96
define ptx_kernel void @may_be_negative(ptr %p, i32 %i) {
  %first = and i32 %i, -8
  %at = add i32 %first, 7
  %channel = srem i32 %at, 96
  %to = getelementptr float, ptr %p, i32 %channel
  store float 0.0, ptr %to
  ret void
}
