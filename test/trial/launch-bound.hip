// A kernel that spills for want of a launch bound is told what one would gain, and is not given it.

// DEFINE: %{clang} = clang -O2 -x hip -nogpulib -nogpuinc --offload-arch=gfx942 \
// DEFINE:   --cuda-device-only -fpass-plugin=%plugin -fno-caret-diagnostics -S -o %t.s %s
// RUN: %{clang} -Rpass-missed=gepsink 2>&1 | FileCheck %s --implicit-check-not='want of'
// RUN: grep 'max_flat_workgroup_size: 1024' %t.s | count 2

// CHECK: spills for want of a launch bound; {{.*}} __launch_bounds__(256),
// CHECK-SAME: spill bytes {{[1-9][0-9]+}} -> 0, {{.*}} modelled time 0.{{.*}} in unbounded

template <int N> __attribute__((device)) void sweep(float *data, int trips) {
  float sums[N] = {};
  data += __builtin_amdgcn_workitem_id_x();
#pragma nounroll
  for (int trip = 0; trip < trips; ++trip) {
    float next = data[64 * trip];
#pragma unroll
    for (int i = 0; i < N; ++i)
      next = sums[i] = sums[i] * next + i;
  }
#pragma unroll
  for (int i = 0; i < N; ++i)
    *(volatile float *)data = sums[i];
}

#define KERNEL extern "C" __attribute__((global))
#define BOUND __attribute__((amdgpu_flat_work_group_size(1, 256)))

KERNEL void unbounded(float *data, int trips) { sweep<160>(data, trips); }
KERNEL void fits(float *data, int trips) { sweep<100>(data, trips); }
KERNEL BOUND void bounded(float *data, int trips) { sweep<160>(data, trips); }
