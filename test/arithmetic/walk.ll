; A pointer is stepped through a loop if its counter can't wrap.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=walk>,verify' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @signed(
; CHECK: loop:
; CHECK: [[TO:%.*]] = phi ptr addrspace(1)
; CHECK-NOT: mul
; CHECK: getelementptr i8, ptr addrspace(1) [[TO]],
define void @signed(ptr addrspace(1) %p, i64 %pitch, i32 %first, i32 %last) #0 {
entry:
  br label %loop
loop:
  %j = phi i32 [ %first, %entry ], [ %next, %loop ]
  %row = sext i32 %j to i64
  %index = mul i64 %row, %pitch
  %to = getelementptr float, ptr addrspace(1) %p, i64 %index
  store float 0.0, ptr addrspace(1) %to
  %next = add nsw i32 %j, 1
  %again = icmp ne i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK: %to = getelementptr float
define void @may_wrap(ptr addrspace(1) %p, i64 %pitch, i32 %first, i32 %last) #0 {
entry:
  br label %loop
loop:
  %j = phi i32 [ %first, %entry ], [ %next, %loop ]
  %row = sext i32 %j to i64
  %index = mul i64 %row, %pitch
  %to = getelementptr float, ptr addrspace(1) %p, i64 %index
  store float 0.0, ptr addrspace(1) %to
  %next = add i32 %j, 1
  %again = icmp ne i32 %next, %last
  br i1 %again, label %loop, label %done
done:
  ret void
}

attributes #0 = { "target-cpu"="sm_90" }
