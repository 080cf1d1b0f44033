; A cache policy that is made already is not made again.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=policies>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @alike(
; CHECK-NEXT: %a = call i64 asm {{.*}}evict_last
; CHECK-NEXT: %other = call i64 asm {{.*}}evict_first
; CHECK-NEXT: %half = call i64 asm {{.*}}0.5
; CHECK-NEXT: @use(i64 %a, i64 %other, i64 %half, i64 %a)
define void @alike() {
  %a = call i64 asm sideeffect "mov.u64 $0, 0x0;\0A\09createpolicy.fractional.L2::evict_last.b64 $0, 1.0;", "=l"()
  %other = call i64 asm sideeffect "mov.u64 $0, 0x0;\0A\09createpolicy.fractional.L2::evict_first.b64 $0, 1.0;", "=l"()
  %half = call i64 asm sideeffect "mov.u64 $0, 0x0;\0A\09createpolicy.fractional.L2::evict_last.b64 $0, 0.5;", "=l"()
  %b = call i64 asm sideeffect "mov.u64 $0, 0x0;\0A\09createpolicy.fractional.L2::evict_last.b64 $0, 1.0;", "=l"()
  call void @use(i64 %a, i64 %other, i64 %half, i64 %b)
  ret void
}

; CHECK-LABEL: @under_a_branch(
; CHECK: @use(i64 %b, i64 %b, i64 %b, i64 %b)
define void @under_a_branch(i1 %c) {
  br i1 %c, label %then, label %join
then:
  %a = call i64 asm sideeffect "createpolicy.fractional.L2::evict_last.b64 $0, 1.0;", "=l"()
  call void @use(i64 %a, i64 %a, i64 %a, i64 %a)
  br label %join
join:
  %b = call i64 asm sideeffect "createpolicy.fractional.L2::evict_last.b64 $0, 1.0;", "=l"()
  call void @use(i64 %b, i64 %b, i64 %b, i64 %b)
  ret void
}

declare void @use(i64, i64, i64, i64)
