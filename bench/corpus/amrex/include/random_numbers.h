// What AMReX's headers name of cuRAND and hipRAND. No kernel here calls it.
#pragma once

#define DECLARE_RANDOM(library)                                                \
  struct library##State_t {};                                                  \
  using library##Generator_t = void *;                                         \
  __device__ unsigned library(library##State_t *);                             \
  __device__ unsigned library##_poisson(library##State_t *, double);           \
  __device__ float library##_uniform(library##State_t *);                      \
  __device__ float library##_normal(library##State_t *);                       \
  __device__ double library##_uniform_double(library##State_t *);              \
  __device__ double library##_normal_double(library##State_t *);

DECLARE_RANDOM(curand)
DECLARE_RANDOM(hiprand)
