// Kernels that stream through arrays by one index. No plan can speed them up.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

template <typename T, typename Operation>
__global__ void map(T *out, const T *a, const T *b, T scale, unsigned count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    out[i] = Operation()(a[i], b[i], scale);
}

#define OPERATION(Name, result)                                                \
  struct Name {                                                                \
    template <typename T> __device__ T operator()(T a, T b, T scale) {         \
      return result;                                                           \
    }                                                                          \
  };                                                                           \
  template __global__ void map<float, Name>(float *, const float *,            \
                                            const float *, float, unsigned);   \
  template __global__ void map<double, Name>(                                  \
      double *, const double *, const double *, double, unsigned);

OPERATION(Copy, a)
OPERATION(Scale, (scale * a))
OPERATION(Add, a + b)
OPERATION(Triad, a + scale * b)
OPERATION(Divide, a / b)
OPERATION(Larger, a > b ? a : b)
OPERATION(Blend, a + scale * (b - a))
OPERATION(Sigmoid, 1 / (1 + exp(-a)))
