// The kernel of ../swizzle.cl. A bare kernel needs no device run-time library.
void swizzle(float *data) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64)
  {
#ifdef __AMDGPU__
    unsigned long lane = __builtin_amdgcn_workitem_id_x() & 60;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 8; ++i)
      sum += data[lane ^ (48 + 64 * i)];
    data[lane] = sum;
#endif
  }
}
