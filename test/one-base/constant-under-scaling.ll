; The constant is added before the row is scaled and the column joined, all without wrap.
; The loads should share one 64-bit address and use instruction offsets.

; RUN: %opt -mcpu=sm_90 -passes='gepsink<trials=0>' %s | llc -O3 -mcpu=sm_90 | FileCheck %s

; CHECK: ld.global.{{b32 %r|f32 %f}}{{[0-9]+}}, [[[BASE:%rd[0-9]+]]{{[]+]}}
; CHECK-COUNT-3: ld.global.{{b32 %r|f32 %f}}{{[0-9]+}}, [[[BASE]]{{[]+]}}

target triple = "nvptx64-nvidia-cuda"

define float @column(ptr addrspace(1) %img, i32 %y, i32 %x) {
  %y0 = add nsw i32 %y, 1
  %r0 = mul nsw i32 %y0, 100
  %i0 = add nsw i32 %r0, %x
  %w0 = sext i32 %i0 to i64
  %p0 = getelementptr inbounds float, ptr addrspace(1) %img, i64 %w0
  %v0 = load float, ptr addrspace(1) %p0
  %y1 = add nsw i32 %y, 2
  %r1 = mul nsw i32 %y1, 100
  %i1 = add nsw i32 %r1, %x
  %w1 = sext i32 %i1 to i64
  %p1 = getelementptr inbounds float, ptr addrspace(1) %img, i64 %w1
  %v1 = load float, ptr addrspace(1) %p1
  %y2 = add nsw i32 %y, 3
  %r2 = mul nsw i32 %y2, 100
  %i2 = add nsw i32 %r2, %x
  %w2 = sext i32 %i2 to i64
  %p2 = getelementptr inbounds float, ptr addrspace(1) %img, i64 %w2
  %v2 = load float, ptr addrspace(1) %p2
  %y3 = add nsw i32 %y, 4
  %r3 = mul nsw i32 %y3, 100
  %i3 = add nsw i32 %r3, %x
  %w3 = sext i32 %i3 to i64
  %p3 = getelementptr inbounds float, ptr addrspace(1) %img, i64 %w3
  %v3 = load float, ptr addrspace(1) %p3
  %s1 = fadd float %v0, %v1
  %s2 = fadd float %s1, %v2
  %s3 = fadd float %s2, %v3
  ret float %s3
}
