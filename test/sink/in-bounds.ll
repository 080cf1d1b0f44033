; RUN: %check respell %s > %t.ll
; RUN: %opt -passes=sink-gep-const-offset -S %t.ll \
; RUN:   | FileCheck %s %if llvm-19+ %{ --check-prefixes=CHECK,NUSW %}
; RUN: %opt -passes=sink-gep-const-offset,sink-gep-const-offset -S %t.ll \
; RUN:   | FileCheck %s %if llvm-19+ %{ --check-prefixes=CHECK,NUSW %}

; A swap keeps inbounds and nusw only if both steps go the same way.

; CHECK-LABEL: @forwards(
; CHECK:      %x.base = getelementptr inbounds i32, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr inbounds i8, ptr %x.base, i64 96
define ptr @forwards(ptr %p, i32 %n) {
  %a = zext i32 %n to i64
  %c = getelementptr inbounds i8, ptr %p, i64 96
  %x = getelementptr inbounds i32, ptr %c, i64 %a
  ret ptr %x
}

; CHECK-LABEL: @backwards(
; NUSW:      %x.base = getelementptr nusw i32, ptr %p, i64 %a
; NUSW-NEXT: %x = getelementptr nusw i8, ptr %x.base, i64 -96
define ptr @backwards(ptr %p, i64 %n) {
  %a = or i64 %n, -16
  %c = getelementptr nusw i8, ptr %p, i64 -96
  %x = getelementptr inbounds i32, ptr %c, i64 %a
  ret ptr %x
}

; CHECK-LABEL: @either_way(
; CHECK-NEXT: %x.base = getelementptr i32, ptr %p, i64 %a
; CHECK-NEXT: %x = getelementptr i8, ptr %x.base, i64 96
define ptr @either_way(ptr %p, i64 %a) {
  %c = getelementptr inbounds i8, ptr %p, i64 96
  %x = getelementptr inbounds i32, ptr %c, i64 %a
  ret ptr %x
}
