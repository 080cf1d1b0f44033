; Forms don't tell signed from unsigned at 128 bits.

; RUN: %opt -passes='print<gep-subscripts>,gepsink<plan=1>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning

; CHECK: in range: unproved

define void @f(ptr %a, i64 %i, ptr %any, i64 %w) {
  %j = call i64 %any(), !range !{i64 0, i64 100}
  %J = sext i64 %j to i128
  %W = sext i64 %w to i128
  %t = icmp ult i128 %J, %W
  br i1 %t, label %b, label %x
b:
  %m = mul nsw i64 %i, %w
  %s = add nsw i64 %m, %j
  %p = getelementptr inbounds float, ptr %a, i64 %s
  store float 0.0, ptr %p
  br label %x
x:
  ret void
}