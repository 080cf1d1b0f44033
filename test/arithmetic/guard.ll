; A kernel gets a narrow version beside its own, behind a test of only the values that matter.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=guard+narrow>,verify' %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @kernel(
; CHECK-NEXT: gepsink.guard:
; CHECK-NEXT: %kept = alloca
; CHECK-NEXT: [[WIDTH:%.*]] = freeze i64 %width
; CHECK-NEXT: [[HIGH:%.*]] = lshr i64 [[WIDTH]], 30
; CHECK-NEXT: %gepsink.large = icmp ne i64 [[HIGH]], 0
; CHECK-NEXT: br i1 %gepsink.large, label %gepsink.general, label %entry
; CHECK: work:
; CHECK-NEXT: trunc i64 [[WIDTH]] to i32
; CHECK-NEXT: udiv i32
; CHECK: work.general:
; CHECK-NEXT: sdiv i64 %i.general, %width
define amdgpu_kernel void @kernel(ptr addrspace(1) %p, i64 %n, i64 %width) #0 {
entry:
  %kept = alloca i64, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %is_inside = icmp slt i64 %i, %n
  br i1 %is_inside, label %work, label %done
work:
  %row = sdiv i64 %i, %width
  store volatile i64 %row, ptr addrspace(5) %kept
  %to = getelementptr i64, ptr addrspace(1) %p, i64 %row
  store i64 %i, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

; A function's arguments may differ between lanes.
; CHECK-LABEL: @function(
; CHECK-NOT: gepsink
define void @function(ptr addrspace(1) %p, i64 %n, i64 %width) #0 {
entry:
  %kept = alloca i64, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %is_inside = icmp slt i64 %i, %n
  br i1 %is_inside, label %work, label %done
work:
  %row = sdiv i64 %i, %width
  store volatile i64 %row, ptr addrspace(5) %kept
  %to = getelementptr i64, ptr addrspace(1) %p, i64 %row
  store i64 %i, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

; CHECK-LABEL: @defines_a_label(
; CHECK-NOT: gepsink
; CHECK: ret void
define amdgpu_kernel void @defines_a_label(ptr addrspace(1) %p, i64 %n, i64 %width) #0 {
entry:
  %kept = alloca i64, addrspace(5)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %is_inside = icmp slt i64 %i, %n
  br i1 %is_inside, label %work, label %done
work:
  call void asm sideeffect "here:", ""()
  %row = sdiv i64 %i, %width
  store volatile i64 %row, ptr addrspace(5) %kept
  %to = getelementptr i64, ptr addrspace(1) %p, i64 %row
  store i64 %i, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

; Frozen, the width could be outside its range, so all of its bits are tested.
; CHECK-LABEL: @may_break_its_range(
; CHECK: [[WIDTH:%.*]] = freeze i64 %width
; CHECK-NEXT: lshr i64 [[WIDTH]], 30
; CHECK: trunc i64 [[WIDTH]] to i32
define amdgpu_kernel void @may_break_its_range(ptr addrspace(1) %p, ptr addrspace(4) byref(i64) %view) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %width = load i64, ptr addrspace(4) %view, !range !{i64 0, i64 1000}
  %frozen = freeze i64 %width
  %row = sdiv i64 %i, %frozen
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: @shader(
; CHECK-NOT: gepsink
; CHECK: ret void
define amdgpu_cs void @shader(ptr addrspace(1) inreg %p, i64 %lane, i64 inreg %width) #0 {
  %row = sdiv i64 %lane, %width
  store i64 %row, ptr addrspace(1) %p
  ret void
}

; The load now runs in every launch, so it claims only the alignment that is known.
; CHECK-LABEL: @field(
; CHECK-NEXT: gepsink.guard:
; CHECK-NEXT: load i64, ptr addrspace(4) %view, align 4
define amdgpu_kernel void @field(ptr addrspace(1) %p, ptr addrspace(4) byref(i64) align 4 %view, i1 %is_wanted) #0 {
entry:
  br i1 %is_wanted, label %work, label %done
work:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %width = load i64, ptr addrspace(4) %view, align 16
  %row = sdiv i64 %i, %width
  store i64 %row, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

; The range holds only where the call runs.
; CHECK-LABEL: @range_of_one_branch(
; CHECK-NOT: workgroup.id
; CHECK: then:
define amdgpu_kernel void @range_of_one_branch(ptr addrspace(1) %p, i64 noundef %n, i1 noundef %few) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %i = zext i32 %lane to i64
  %q = sdiv i64 %i, %n
  store i64 %q, ptr addrspace(1) %p
  br i1 %few, label %then, label %end
then:
  %b = call noundef i32 @llvm.amdgcn.workgroup.id.x(), !range !{i32 0, i32 64}
  %bb = zext i32 %b to i64
  %w = mul i64 %bb, %n
  %r = sdiv i64 %i, %w
  store i64 %r, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx942" }
