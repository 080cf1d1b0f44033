// Alone, the callee loses its LDS accesses, and a plan looks like a gain.

// REQUIRES: llvm-20+
// RUN: %objects -O3 -x hip --offload-arch=gfx942 %s | FileCheck %s
// RUN: %objects -O3 -x hip --offload-arch=gfx1100 -g %s | FileCheck %s
// CHECK: dev{{.*}} {{uses plan .*; in kernel k|is left unchanged: no plan beat}}

#include "Inputs/matmul.h"

extern "C" {
static __device__ __attribute__((noinline)) void dev(ARGS) { mm<64, 40>(CALL); }
__global__ MAX_THREADS(256) void k(ARGS) { dev(CALL); }
}
