; The counter may start at 123 where the limit is 121. Then it goes all the way round, so it can be
; negative, and its two extensions differ.

; RUN: %check files --every-pass %s
; RUN: %opt -passes='print<gepsink>' -disable-output %s 2>&1 | FileCheck %s

; CHECK: group 2:

target triple = "nvptx64-nvidia-cuda"

define void @f(ptr %p, i8 noundef %from, i8 noundef %to) {
entry:
  %from.low = and i8 %from, 3
  %start = or i8 %from.low, 120
  %to.low = and i8 %to, 3
  %limit = or i8 %to.low, 120
  br label %loop
loop:
  %i = phi i8 [ %start, %entry ], [ %next, %loop ]
  %signed = sext i8 %i to i64
  %unsigned = zext i8 %i to i64
  %a = getelementptr i8, ptr %p, i64 %signed
  %b = getelementptr i8, ptr %p, i64 %unsigned
  store i8 1, ptr %a
  store i8 2, ptr %b
  %next = add i8 %i, 1
  %more = icmp ne i8 %next, %limit
  br i1 %more, label %loop, label %end
end:
  ret void
}
