; A test of the low words of two values that fit in them says as much of the values.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=ranges+wraps>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @fits(
; CHECK: icmp slt i64 %at, %n
; CHECK: getelementptr float, ptr %p, i64 %at
define ptx_kernel void @fits(ptr %p, i64 %i, i64 %size) {
  %at = and i64 %i, 2147483647
  %n = and i64 %size, 2147483647
  %a = trunc i64 %at to i32
  %b = trunc i64 %n to i32
  %is_inside = icmp slt i32 %a, %b
  br i1 %is_inside, label %inside, label %end
inside:
  %rest = srem i64 %at, %n
  %to = getelementptr float, ptr %p, i64 %rest
  store float 0.0, ptr %to
  br label %end
end:
  ret void
}

; CHECK-LABEL: @one_bit_more(
; CHECK: icmp slt i32 %a, %b
; CHECK: urem i64 %at, %n
define ptx_kernel void @one_bit_more(ptr %p, i64 %i, i64 %size) {
  %at = and i64 %i, 2147483647
  %n = and i64 %size, 4294967295
  %a = trunc i64 %at to i32
  %b = trunc i64 %n to i32
  %is_inside = icmp slt i32 %a, %b
  br i1 %is_inside, label %inside, label %end
inside:
  %rest = srem i64 %at, %n
  %to = getelementptr float, ptr %p, i64 %rest
  store float 0.0, ptr %to
  br label %end
end:
  ret void
}
