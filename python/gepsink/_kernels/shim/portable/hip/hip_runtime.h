// Lets a user's CUDA or HIP file compile for either target: what such files
// commonly need beyond ../../hip/cuda_runtime.h or NVIDIA's own headers.
#pragma once

#ifdef __HIP__

#define SHIM static __device__ __forceinline__

// Kernel launches, which the device half of a compilation must still parse.

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
};
typedef struct ihipStream_t *hipStream_t;
typedef hipStream_t cudaStream_t;
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0,
                                          hipStream_t = nullptr);

// Vectors.

struct __align__(4) char4 {
  signed char x, y, z, w;
};
struct __align__(4) uchar4 {
  unsigned char x, y, z, w;
};
struct __align__(8) uint2 {
  unsigned x, y;
};
struct __align__(16) int4 {
  int x, y, z, w;
};
struct __align__(16) uint4 {
  unsigned x, y, z, w;
};
struct __align__(16) double2 {
  double x, y;
};

SHIM int2 make_int2(int x, int y) { return {x, y}; }
SHIM int4 make_int4(int x, int y, int z, int w) { return {x, y, z, w}; }
SHIM float4 make_float4(float x, float y, float z, float w) {
  return {x, y, z, w};
}

template <class T> SHIM T __ldg(const T *address) { return *address; }
SHIM float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
SHIM float __expf(float x) { return __builtin_expf(x); }

#undef SHIM

#else

typedef cudaStream_t hipStream_t;

#endif

#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...)            \
  kernel<<<grid, block, bytes, stream>>>(__VA_ARGS__)
