; A value survives trunc and zext if the trunc is nuw.

; LLVM 18 has no flags on trunc.
; REQUIRES: llvm-19+
; RUN: %opt -mcpu=sm_90 -passes='print<gepsink>' -disable-output %s 2>&1 | FileCheck %s
; RUN: %opt -mcpu=sm_90 -passes='gepsink<plan=1>' -S %s | FileCheck %s --check-prefix=IR

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: gepsink for nuw:
; CHECK-NEXT: group 1: %p + %i{{$}}
; CHECK: offsets: 0 10{{$}}
; IR-LABEL: @nuw(
; IR: [[B:%.+]] = getelementptr i8, ptr %a, i{{32|64}} 10
; IR-NEXT: store i8 1, ptr [[B]]
define void @nuw(ptr %p, i64 %i) {
  %k = add nuw nsw i64 %i, 10
  %s = trunc nuw i64 %i to i32
  %t = trunc nuw i64 %k to i32
  %x = zext i32 %s to i64
  %j = zext i32 %t to i64
  %a = getelementptr i8, ptr %p, i64 %x
  %b = getelementptr i8, ptr %p, i64 %j
  store i8 0, ptr %a
  store i8 1, ptr %b
  ret void
}

; CHECK-LABEL: gepsink for nsw:
; CHECK: group 2:
define void @nsw(ptr %p, i64 %i) {
  %k = add nuw nsw i64 %i, 10
  %s = trunc nsw i64 %i to i32
  %t = trunc nsw i64 %k to i32
  %x = zext i32 %s to i64
  %j = zext i32 %t to i64
  %a = getelementptr i8, ptr %p, i64 %x
  %b = getelementptr i8, ptr %p, i64 %j
  store i8 0, ptr %a
  store i8 1, ptr %b
  ret void
}
