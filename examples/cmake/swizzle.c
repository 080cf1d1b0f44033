// The kernel of ../swizzle.cl. A bare kernel needs no device run-time library.
void swizzle(const float *points, float *sums) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64)
  {
#ifdef __AMDGPU__
    unsigned long thread = __builtin_amdgcn_workitem_id_x(), lane = thread & 15;
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 20; ++i)
      sum += points[3 * (lane ^ (12 + 16 * i))];
    sums[thread] = sum;
#endif
  }
}
