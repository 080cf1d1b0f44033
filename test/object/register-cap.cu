// Trials use the toolkit and the options of the real ptxas, wherever they are
// given.

// REQUIRES: cuda-install, llvm-20+
// DEFINE: %{cuda} = %objects --offload-arch=sm_80 %s
// RUN: %{cuda} -O3 --cuda-path=%{cuda-install} -Xcuda-ptxas -maxrregcount=64 \
// RUN:   | FileCheck %s
// RUN: echo -O1 -g -fgpu-rdc --cuda-path=%{cuda-install} > %t.options
// RUN: %{cuda} @%t.options | FileCheck %s
// CHECK: k {{uses plan|is left unchanged: no plan beat it}}

#include "Inputs/matmul.h"

extern "C" __global__ void k(ARGS) { mm<32, 16>(CALL); }
