; %i is uniform in the loop, and not after lanes have left it one by one. As a scalar offset it
; would make the back end loop over its values.

; RUN: %check respell %s > %t.ll
; RUN: %every-plan --may-keep %t.ll sh -c 'llc -O3 | not grep v_readfirstlane'

; If they leave together, it is one.
; RUN: sed 's/%%next, %%lane/%%next, %%n/' %t.ll > %t.together.ll
; RUN: %every-plan --first scalar %t.together.ll sh -c 'llc -O3 | grep "buffer_store.*s[0-9]* offen"'

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) "target-cpu"="gfx942" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 2147483646, i32 159744)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = and i32 %i, 255
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %lane
  br i1 %more, label %loop, label %exit
exit:
  %bytes = shl nuw nsw i32 %row, 12
  %own = shl nuw nsw i32 %lane, 2
  %at = add nuw nsw i32 %bytes, %own
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %n, ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  ret void
}
