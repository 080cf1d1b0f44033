; A mask hides poison in a disabled lane's offset. What moves out to the scalar offset
; is frozen.

; RUN: %check respell %s > %t.ll
; RUN: %every-plan --parameters assume-no-wrap --first 'scalar bases' %t.ll FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK: [[ROW:%.+]] = freeze i32 %row
; CHECK: %buffer, i32 {{%.+}}, i32 [[ROW]], i32 0)
define void @masked(ptr addrspace(1) inreg %data, i32 inreg %row, i1 %on) #0 {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 2147483646, i32 159744)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = shl i32 %id, 2
  %offset = add i32 %lane, %row
  %masked = select i1 %on, i32 %offset, i32 -2147483648
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 0, ptr addrspace(8) %buffer, i32 %masked, i32 0, i32 0)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
