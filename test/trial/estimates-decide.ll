; Sharing a base saves this kernel a few instructions, which dispatch hides. So up to the default number
; of trials it gets none. Above that, no estimate keeps a plan from its trial.

; DEFINE: %{opt} = %opt -pass-remarks-missed=gepsink -disable-output %s
; RUN: %{opt} -passes=gepsink 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: %{opt} -passes='gepsink<trials=4>' 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: %{opt} -passes='gepsink<trials=5>' 2>&1 | FileCheck %s --check-prefix=TRIED
; NONE: k is left unchanged: no plan promised a gain, so none was tried
; TRIED: k is left unchanged: no plan beat it (trials: {{[1-5]}}); {{.*}} gains too little

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(3) %tile) "target-cpu"="gfx942" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 252
  %i = xor i32 %lane, 48
  %from = getelementptr i8, ptr addrspace(3) %tile, i32 %i
  %v = load i32, ptr addrspace(3) %from
  %j = xor i32 %lane, 560
  %to = getelementptr i8, ptr addrspace(3) %tile, i32 %j
  store i32 %v, ptr addrspace(3) %to
  ret void
}
