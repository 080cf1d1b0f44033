// Two kernels in OpenCL, HIP, CUDA and OpenMP alike, with no vendor's headers.
// `swizzle` gains from a plan. `wraps` gains only with assume-no-wrap, since
// its barrier rules out a guard.

#if defined(__OPENCL_C_VERSION__)
#define KERNEL kernel
#define GLOBAL global
#elif defined(__HIP__) || defined(__CUDA__)
#define KERNEL extern "C" __attribute__((global))
#define GLOBAL
#include "launch.h"
#else
#define KERNEL
#define GLOBAL __attribute__((address_space(1)))
#endif

#ifdef _OPENMP
// A bare kernel needs no device run-time library.
#define OFFLOAD                                                                \
  _Pragma("omp target teams ompx_bare num_teams(1) thread_limit(64)")
#else
#define OFFLOAD
#endif

#if defined(__AMDGPU__)
#define THREAD __builtin_amdgcn_workitem_id_x()
#define WAIT __builtin_amdgcn_s_barrier()
#elif defined(__NVPTX__)
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define WAIT __nvvm_bar_sync(0)
#else
#define THREAD 0
#define WAIT
#endif

KERNEL void swizzle(GLOBAL float *data) {
  OFFLOAD {
    unsigned long lane = THREAD & 15;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 20; ++i)
      sum += data[3 * (lane ^ (12 + 16 * i))];
    data[lane] = sum;
  }
}

KERNEL void wraps(GLOBAL float *data, unsigned stride) {
  OFFLOAD {
    unsigned start = THREAD * stride;
    float sum = 0;
#pragma unroll
    for (unsigned i = 0; i < 20; ++i)
      sum += data[start + 10 * i];
    WAIT;
    *data = sum;
  }
}
