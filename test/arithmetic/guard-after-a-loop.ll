; What a guard after a loop tests may be recomputed there, behind an empty asm.
; RUN: %opt -S -passes='gepsink<plan=1;rewrites=guard+recompute2>,verify' %s 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: %check files --passes='gepsink<plan=1;rewrites=guard+recompute2>' %s

target triple = "amdgcn-amd-amdhsa"

@sizes = external addrspace(4) constant [4 x i64], align 8

; CHECK: call i32 asm sideeffect
; CHECK: br i1 {{.*}} label %gepsink.general
define amdgpu_kernel void @kernel(ptr addrspace(1) %p1, i1 %c, i64 %w, i32 %n, i32 %field) "target-cpu"="gfx900" "amdgpu-flat-work-group-size"="1,256" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 1024}
  %v1 = icmp ult i32 %t, %n
  %v2 = mul i32 %t, %field
  %v3 = add i32 %v2, %t
  %v4 = icmp sgt i32 %v3, -100
  %v5 = and i1 %v1, %v4
  br i1 %v5, label %then6, label %else7
then6:
  %v9 = and i32 %t, 4095
  %v10 = zext i32 %v9 to i64
  %v14 = icmp ne i64 2, 0
  br i1 %v14, label %loop11, label %exit12
loop11:
  %i13 = phi i64 [ 0, %then6 ], [ %v25, %join19 ]
  %v15 = mul i64 %i13, 2
  %v16 = sub nsw i64 %v10, %v15
  br i1 %c, label %then17, label %else18
then17:
  %v22 = icmp ult i64 %v16, %w
  br i1 %v22, label %inside20, label %outside21
outside21:
  unreachable
inside20:
  br label %join19
else18:
  br label %join19
join19:
  %v25 = add nsw i64 %i13, 1
  %v26 = icmp ne i64 %v25, 2
  br i1 %v26, label %loop11, label %exit12
exit12:
  %v27 = getelementptr inbounds i8, ptr addrspace(4) @sizes, i64 0
  %v28 = load i64, ptr addrspace(4) %v27, !invariant.load !{}
  %v29 = zext i32 %t to i64
  %v30 = add i32 %v3, 0
  %v31 = sub i32 %v30, %field
  %v32 = sext i32 %v31 to i64
  %v33 = mul i64 %v32, %v28
  %v34 = add nsw i64 %v33, %v29
  %v35 = getelementptr float, ptr addrspace(1) %p1, i64 %v34
  %x36 = load i32, ptr addrspace(1) %v35, align 4
  %v37 = sub i32 %v3, %field
  %v38 = add i32 %v37, 1
  %v39 = sext i32 %v38 to i64
  %v40 = mul i64 %v39, %v28
  %v41 = add i64 %v40, %v29
  %v42 = getelementptr inbounds float, ptr addrspace(1) %p1, i64 %v41
  store i32 0, ptr addrspace(1) %v42, align 4
  br label %join8
else7:
  br label %join8
join8:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
