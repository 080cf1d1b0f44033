; A range can prove what a flag would say.

; RUN: %check respell %s > %t.ll
; RUN: %opt -mcpu=sm_90 -passes='print<gepsink>' -disable-output %t.ll 2>&1 \
; RUN:   | FileCheck %s %if llvm-19+ %{ --check-prefixes=CHECK,ATTR %}
; RUN: %opt -mcpu=sm_90 -passes='gepsink<plan=1>' -S %t.ll \
; RUN:   | FileCheck %s --check-prefix=IR %if llvm-19+ %{ --check-prefix=ATTR-IR %}

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: gepsink for metadata:
; CHECK-NEXT: group 1: %p + %i{{$}}
; CHECK: offsets: 0 10{{$}}
; IR-LABEL: @metadata(
; IR: [[B:%.+]] = getelementptr i8, ptr %a, i{{32|64}} 10
; IR-NEXT: store i8 1, ptr [[B]]
define void @metadata(ptr %p, ptr %any) {
  %i = call i32 %any(), !range !{i32 -5, i32 1000}
  %k = add i32 %i, 10
  %x = sext i32 %i to i64
  %j = sext i32 %k to i64
  %a = getelementptr i8, ptr %p, i64 %x
  %b = getelementptr i8, ptr %p, i64 %j
  store i8 0, ptr %a
  store i8 1, ptr %b
  ret void
}

; ATTR-LABEL: gepsink for small:
; ATTR-NEXT: group 1: %p + %i{{$}}
; ATTR: offsets: 0 10{{$}}
; ATTR-IR-LABEL: @small(
; ATTR-IR: [[B:%.+]] = getelementptr i8, ptr %a, i{{32|64}} 10
; ATTR-IR-NEXT: store i8 1, ptr [[B]]
define void @small(ptr %p, i32 range(i32 -5, 1000) %i) {
  %k = add i32 %i, 10
  %x = sext i32 %i to i64
  %j = sext i32 %k to i64
  %a = getelementptr i8, ptr %p, i64 %x
  %b = getelementptr i8, ptr %p, i64 %j
  store i8 0, ptr %a
  store i8 1, ptr %b
  ret void
}

; CHECK-LABEL: gepsink for large:
; CHECK: group 2:
define void @large(ptr %p, i32 range(i32 -5, 2147483640) %i) {
  %k = add i32 %i, 10
  %x = sext i32 %i to i64
  %j = sext i32 %k to i64
  %a = getelementptr i8, ptr %p, i64 %x
  %b = getelementptr i8, ptr %p, i64 %j
  store i8 0, ptr %a
  store i8 1, ptr %b
  ret void
}
