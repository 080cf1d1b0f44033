; A function with nothing to gain costs no trial, and its remark says so.

; RUN: rm -rf %t && mkdir %t
; RUN: cp %S/Inputs/logging-tool %t/ptxas && cp %S/Inputs/logging-tool %t/nvdisasm
; DEFINE: %{opt} = env LOG=%t/log REAL=%cuda %opt -passes='gepsink<ptxas=%t/ptxas>' -disable-output
; RUN: %{opt} -pass-remarks=gepsink -pass-remarks-missed=gepsink %s 2>&1 | FileCheck %s
; CHECK: shared_already is left unchanged: no plan promised a gain, so none was tried; on sm_90, in shared_already{{$}}
; RUN: not ls %t/log
; RUN: %{opt} %root/test/Inputs/gain.sm_90.ll
; RUN: ls %t/log

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @shared_already(ptr addrspace(1) %p) #0 {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %to = getelementptr i8, ptr addrspace(1) %from, i64 4096
  %v = load i32, ptr addrspace(1) %from
  store i32 %v, ptr addrspace(1) %to
  ret void
}

attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx80" }
