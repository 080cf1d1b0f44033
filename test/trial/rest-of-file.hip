// A trial's module has nothing of the file's other kernels, even where debug
// information names them.

// RUN: rm -rf %t
// RUN: clang -O2 -g -x hip --offload-arch=gfx942 --cuda-device-only -nogpuinc \
// RUN:   -nogpulib -S -emit-llvm %s -o %t.ll
// RUN: %opt -passes='gepsink<only=copy;report=%t;keep-ir>' %t.ll 2>&1 \
// RUN:   -pass-remarks=gepsink -disable-output | grep 'uses plan'
// RUN: cat %t/*.jsonl | grep -o '"ir":.*' > %t/module
// RUN: grep 'DITemplateValueParameter' %t/module
// RUN: not grep -e '@_Z12other' -e other_variable -e Colour %t/module

#include "../flows/Inputs/launch.h"

enum Colour { Red };
__attribute__((device)) Colour other_variable;
__attribute__((global)) void other_kernel() { other_variable = Red; }

template <auto Unused> __attribute__((global)) void copy(float *data) {
  unsigned long lane = __builtin_amdgcn_workitem_id_x() & 60;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 12; ++i)
    sum += data[lane ^ (48 + 64 * i)];
  data[lane] = sum;
}
template __attribute__((global)) void copy<other_kernel>(float *);
