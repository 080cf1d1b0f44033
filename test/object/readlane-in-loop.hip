// Lane L reads the rows of lanes 0 to L - 1, which have already left the loop.
// No plan may compute those rows in the loop.

// DEFINE: %{hip} = clang -O3 -x hip -nogpuinc -nogpulib --cuda-device-only \
// DEFINE:   --offload-arch=gfx942 -S
// DEFINE: %{judge} = %python %S/Inputs/stale_lanes.py 'Loop Header'
// RUN: %{hip} %config %s -o - | %{judge}
// RUN: %{hip} -emit-llvm %s -o %t.ll
// RUN: %every-pass --may-keep %t.ll sh -c 'llc -O3 | "$@"' sh %{judge}

#define R 20
extern "C" __attribute__((global, amdgpu_flat_work_group_size(64, 64))) void
k(const float *in, float *out, int n) {
  int lane = __builtin_amdgcn_workitem_id_x();
  float acc[48] = {0};
  int row[R];
#pragma unroll
  for (int j = 0; j < R; ++j)
    row[j] = (lane * n) ^ (j * 8 + 3);
#pragma nounroll
  for (int i = 0; i < lane; ++i) {
    {
#pragma unroll
      for (int j = 0; j < R; ++j) {
        float x = in[__builtin_amdgcn_readlane(row[j], i)];
#pragma unroll
        for (int a = 0; a < 8; ++a)
          acc[(j * 8 + a) % 48] = acc[(j * 8 + a) % 48] * x + (j + a);
      }
    }
  }
#pragma unroll
  for (int a = 0; a < 48; ++a)
    out[lane + 64 * a] = acc[a];
}
