; Only one arm is inbounds nuw. A constant moved through the phi may keep only the
; flags that both arms have, which is none.

; RUN: %check respell %s > %t.ll
; RUN: %every-pass --cpu %t.ll %execute
; RUN: %every-pass --changes %t.ll FileCheck %s

; CHECK-NOT: getelementptr {{inbounds|nusw|nuw}}

target triple = "nvptx64-nvidia-cuda"

define ptr @either(ptr %base, i1 %near, i64 %i) {
entry:
  br i1 %near, label %checked, label %free

checked:
  %a = getelementptr inbounds nuw i8, ptr %base, i64 32
  br label %join

free:
  %b = getelementptr i8, ptr %base, i64 -4096
  br label %join

join:
  %start = phi ptr [ %a, %checked ], [ %b, %free ]
  %cell = getelementptr i16, ptr %start, i64 %i
  ret ptr %cell
}

define void @siblings(ptr %base, i1 %near) {
entry:
  %b0 = getelementptr i8, ptr %base, i64 -4096
  %b1 = getelementptr i8, ptr %base, i64 -4088
  br i1 %near, label %checked, label %join

checked:
  %a0 = getelementptr inbounds nuw i8, ptr %base, i64 32
  %a1 = getelementptr inbounds nuw i8, ptr %base, i64 40
  br label %join

join:
  %cell0 = phi ptr [ %a0, %checked ], [ %b0, %entry ]
  %cell1 = phi ptr [ %a1, %checked ], [ %b1, %entry ]
  %v1 = load i8, ptr %cell1
  call void @expect(i8 %v1, i64 -4088)
  %v0 = load i8, ptr %cell0
  call void @expect(i8 %v0, i64 -4096)
  ret void
}

define void @test(ptr %table) {
  call void @siblings(ptr %table, i1 false)
  %p0 = call ptr @either(ptr %table, i1 true, i64 3)
  %v0 = load i8, ptr %p0
  call void @expect(i8 %v0, i64 38)
  %p1 = call ptr @either(ptr %table, i1 false, i64 3)
  %v1 = load i8, ptr %p1
  call void @expect(i8 %v1, i64 -4090)
  ret void
}

declare void @expect(i8, i64)
