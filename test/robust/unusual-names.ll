; Names may be missing or not UTF-8, and a function may be called with another type.

; RUN: %opt -passes='print<gep-subscripts>,split-gep-const-offset' -S %s 2> %t | FileCheck %s
; RUN: not grep -a warning %t

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @"\FF\FE"(
; CHECK: %"\FFa.base" = getelementptr
; CHECK: %"\FFa" = getelementptr i8
define internal void @"\FF\FE"(ptr %p, i64 %i) {
  %"\80" = add i64 %i, 1
  %"\FFa" = getelementptr i32, ptr %p, i64 %"\80"
  store i32 0, ptr %"\FFa"
  %"\81" = add i64 %i, 2
  %"\FFb" = getelementptr i32, ptr %p, i64 %"\81"
  store i32 0, ptr %"\FFb"
  call void @0(ptr %"\FFa")
  ret void
}

define void @0(ptr %0) {
  %2 = getelementptr i32, ptr %0, i64 1
  store i32 0, ptr %2
  call void @"\FF\FE"()
  ret void
}
