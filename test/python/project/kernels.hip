// Kernels for HIP and CUDA alike, with no vendor's headers.

#define KERNEL __attribute__((global))
#ifdef __AMDGPU__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define WAIT __builtin_amdgcn_s_barrier()
#elif defined(__NVPTX__)
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define WAIT __nvvm_bar_sync(0)
#else
#define THREAD 0
#define WAIT
#endif

#include "../../flows/Inputs/launch.h"

namespace tiles {
template <int N> KERNEL void swizzle(float *data) {
  unsigned long lane = THREAD & 15;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 2 * N; ++i)
    sum += data[3 * (lane ^ (12 + 16 * i))];
  data[lane] = sum;
}
template KERNEL void swizzle<8>(float *);
template KERNEL void swizzle<12>(float *);
} // namespace tiles

#ifndef ROWS
#define ROWS 20
#endif

#ifndef WITHOUT_WRAPS
// It gains only with assume-no-wrap, since its barrier rules out a guard.
KERNEL void wraps(float *data, unsigned stride) {
  unsigned start = THREAD * stride;
  float sum = 0;
#pragma unroll
  for (unsigned i = 0; i < ROWS; ++i)
    sum += data[start + 10 * i];
  WAIT;
  *data = sum;
}
#endif
