// The callee improves alone, and one of its callers would gain a spill.

// REQUIRES: llvm-20+
// RUN: %objects -O3 --offload-arch=sm_80 --cuda-path=%{cuda-install} %s \
// RUN:   | FileCheck %s
// REQUIRES: cuda-install
// CHECK: dev{{.*}} {{uses plan .*; in kernel via|is left unchanged: no plan beat}}

#include "Inputs/matmul.h"

extern "C" {
static __device__ __attribute__((noinline)) void dev(ARGS) { mm<32, 16>(CALL); }
__global__ MAX_THREADS(256) void viaA(ARGS) { dev(CALL); }
__global__ MAX_THREADS(128) void viaB(ARGS) {
  mm<32, 8>(CALL);
  dev(CALL);
  out[__gpu_thread_id_x()] += 1;
}
}
