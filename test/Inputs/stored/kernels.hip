// Kernels for HIP and CUDA alike, with no vendor's headers.

#define KERNEL __attribute__((global))
#ifdef __AMDGPU__
#define THREAD __builtin_amdgcn_workitem_id_x()
#elif defined(__NVPTX__)
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#else
#define THREAD 0
#endif

#include "../../flows/Inputs/launch.h"

namespace tiles {
template <int N> KERNEL void swizzle(float *data) {
  unsigned long lane = THREAD & 60;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < N; ++i)
    sum += data[lane ^ (48 + 64 * i)];
  data[lane] = sum;
}
template KERNEL void swizzle<8>(float *);
template KERNEL void swizzle<12>(float *);
} // namespace tiles

#ifndef ROWS
#define ROWS 8
#endif

#ifndef WITHOUT_WRAPS
// It gains only with assume-no-wrap.
KERNEL void wraps(float *data, unsigned stride) {
  unsigned start = THREAD * stride;
  float sum = 0;
#pragma unroll
  for (unsigned i = 0; i < ROWS; ++i)
    sum += data[start + 10 * i];
  *data = sum;
}
#endif
