// HIP's name for the half-precision header.
#include <cuda_fp16.h>
