#ifdef __AMDGPU__
#define THREAD __builtin_amdgcn_workitem_id_x()
#else
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#endif

// Eight loads whose addresses differ by constants that hide behind an xor.
kernel void swizzle(global float *data) {
  size_t lane = THREAD & 60;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    sum += data[lane ^ (48 + 64 * i)];
  data[lane] = sum;
}
