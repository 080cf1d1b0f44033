// Declarations that let ggml's host code parse. No kernel uses hipBLAS.
#pragma once

typedef struct hipblasContext *hipblasHandle_t;
typedef enum {
  HIPBLAS_STATUS_SUCCESS,
  HIPBLAS_STATUS_NOT_INITIALIZED,
  HIPBLAS_STATUS_ALLOC_FAILED,
  HIPBLAS_STATUS_INVALID_VALUE,
  HIPBLAS_STATUS_ARCH_MISMATCH,
  HIPBLAS_STATUS_MAPPING_ERROR,
  HIPBLAS_STATUS_EXECUTION_FAILED,
  HIPBLAS_STATUS_INTERNAL_ERROR,
  HIPBLAS_STATUS_NOT_SUPPORTED,
} hipblasStatus_t;

hipblasStatus_t hipblasCreate(hipblasHandle_t *handle);
