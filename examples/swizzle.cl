#ifdef __AMDGPU__
#define THREAD __builtin_amdgcn_workitem_id_x()
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#endif

// Sums the x of 20 points, each of three floats. Their addresses differ by
// constants that hide behind an xor.
kernel void swizzle(global const float *points, global float *sums) {
  size_t lane = THREAD & 15;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 20; ++i)
    sum += points[3 * (lane ^ (12 + 16 * i))];
  sums[THREAD] = sum;
}
