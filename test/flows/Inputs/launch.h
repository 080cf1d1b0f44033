// What clang needs to compile the host half of a HIP or CUDA kernel.

struct dim3 {
  unsigned x, y, z;
};

extern "C" {
int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaSetupArgument(void *, unsigned long, unsigned long);
int cudaLaunch(void *);
}
