// gfx1250 sign-extends the lane offset beside a scalar base, and LLVM 22 picks
// that form for a zext too. So it is left alone, with one warning.

// REQUIRES: llvm-22+
// DEFINE: %{hip} = clang -O3 -x hip -nogpuinc -nogpulib --cuda-device-only \
// DEFINE:   --offload-arch=gfx1250 -fuse-cuid=none -S %s
// DEFINE: %{option} = %config -Xclang -mllvm -Xclang
// RUN: %{hip} -o %t.stock
// RUN: %{hip} %config -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning:
// RUN: diff %t.stock %t.s
// RUN: %{hip} %{option} -gepsink-plan=1 -o - | diff %t.stock -
// RUN: %{hip} %{option} -gepsink-trials=0 -o - | diff %t.stock -
// CHECK: warning: gepsink leaves k, {{.*}} rules of gfx1250 are not checked

// Opting in plans, and still makes no scalar base for so wide an offset.
// RUN: env GEPSINK_OPTIONS='any-processor;plan=share+rows+scalar' \
// RUN:   %{hip} %config -Werror -Rpass=gepsink -o %t.s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ANY
// RUN: not grep -E 'global_load_u8 v[0-9]+, v[0-9]+, s' %t.s
// ANY: 3 accesses use one lane offset

struct Arrays {
  char *all[32];
};

extern "C" __attribute__((global)) void k(Arrays arrays, const unsigned *where,
                                          unsigned long pitch) {
  unsigned long at = __builtin_amdgcn_workgroup_id_x() * pitch +
                     where[__builtin_amdgcn_workitem_id_x()];
  char values[32], sum = 0;
#pragma unroll
  for (int i = 0; i < 32; ++i)
    sum += values[i] = arrays.all[i][at];
#pragma unroll
  for (int i = 0; i < 32; ++i)
    arrays.all[i][at] = values[i] ^ sum;
}

extern "C" __attribute__((global)) void second(float *data) {
  unsigned long lane = __builtin_amdgcn_workitem_id_x() & 60;
  data[lane] = data[lane ^ 48] + data[lane ^ 112] + data[lane ^ 176];
}
