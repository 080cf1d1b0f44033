// Answers each line "CAPABILITY REGISTERS THREADS SHARED_BYTES BARRIERS" with the warps that NVIDIA
// says a scheduler holds. 0 means that the launch would fail.

#include <cstdio>

#include <cuda/__device/arch_traits.h>

#include "cuda_occupancy.h"

static cudaOccDeviceProp describe(int capability) {
  // CCCL lacks these two. sm_101 is the old name of sm_110.
  int known = capability == 72 ? 70 : capability == 101 ? 110 : capability;
  auto traits = cuda::arch_traits_for(cuda::compute_capability{known});
  cudaOccDeviceProp device;
  device.computeMajor = capability / 10;
  device.computeMinor = capability % 10;
  device.maxThreadsPerBlock = traits.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = traits.max_threads_per_multiprocessor;
  device.regsPerBlock = traits.max_registers_per_block;
  device.regsPerMultiprocessor = traits.max_registers_per_multiprocessor;
  device.warpSize = traits.warp_size;
  device.sharedMemPerBlock = traits.max_shared_memory_per_block;
  device.sharedMemPerMultiprocessor =
      traits.max_shared_memory_per_multiprocessor;
  device.sharedMemPerBlockOptin = traits.max_shared_memory_per_block_optin;
  device.reservedSharedMemPerBlock = traits.reserved_shared_memory_per_block;
  device.numSms = 1;
  return device;
}

int main() {
  int capability, registers, threads, shared, barriers;
  while (std::scanf("%d %d %d %d %d", &capability, &registers, &threads,
                    &shared, &barriers) == 5) {
    cudaOccDeviceProp device = describe(capability);
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = threads;
    kernel.numRegs = registers;
    kernel.numBlockBarriers = barriers;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = shared;
    cudaOccDeviceState state;
    cudaOccResult result;
    int schedulers;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel,
                                                &state, threads, shared) ||
        cudaOccSubPartitionsPerMultiprocessor(&schedulers, &device))
      return 1;
    int warps = (threads + device.warpSize - 1) / device.warpSize;
    std::printf("%g\n", double(result.activeBlocksPerMultiprocessor) * warps /
                            schedulers);
  }
}
