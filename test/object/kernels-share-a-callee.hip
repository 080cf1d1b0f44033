// How `get` finds its LDS depends on b and c, and so do the registers of a.

// REQUIRES: llvm-20+
// RUN: %objects -O3 -x hip --offload-arch=gfx942 %s | FileCheck %s
// CHECK: remark: a {{uses plan|is left unchanged: no plan beat}}

#include "Inputs/matmul.h"

__shared__ int big[9000];
extern "C" {
static __device__ __attribute__((noinline)) int get(int i) {
  weightNibbles[i + 1] = i;
  return weightNibbles[i * 3];
}
static __device__ __attribute__((noinline)) int other(int i) {
  big[i + 1] = i;
  return big[i * 3];
}
__global__ MAX_THREADS(256) void a(ARGS) {
  mm<32, 32>(CALL);
  out[0] = get(rows);
}
__global__ MAX_THREADS(256) void b(ARGS) { out[0] = get(rows) + other(rows); }
__global__ MAX_THREADS(256) void c(ARGS) {
  out[0] = get(columns) + other(rows);
}
}
