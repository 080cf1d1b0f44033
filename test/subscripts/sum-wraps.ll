; A large addend needs a flag.

; RUN: %opt -passes='print<gep-subscripts>,gepsink<plan=1>' -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=warning

; CHECK: in range: unproved
; CHECK-NOT: in range: proved

target datalayout = "p:32:32"
define void @f(ptr %a, i32 %x, i16 %y) {
  %Y = zext i16 %y to i32
  %s = add i32 %x, %Y
  %p = getelementptr i8, ptr %a, i32 %s
  store i8 0, ptr %p
  ret void
}
define void @g(ptr %a, i32 %i, ptr %any) {
  %j = call i32 %any(), !range !{i32 0, i32 33}
  %m = mul nsw i32 %i, 33
  %s = add nsw i32 %m, %j
  %t = add i32 %s, 2145000000
  %p = getelementptr i8, ptr %a, i32 %t
  store i8 0, ptr %p
  ret void
}