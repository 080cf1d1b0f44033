// The block before the loop has as many wide products and borrows as the long
// way of a 64-bit division. The model must still enter it.

// REQUIRES: llvm-22+
// RUN: clang -O3 -xhip --offload-arch=gfx942 --cuda-device-only -nogpulib \
// RUN:   -nogpuinc %config -Rpass=gepsink -S %s -o %t.s 2>&1 | FileCheck %s
// CHECK: k uses plan {{.*}}; plan=narrow+guard; modelled time 0.9

#define THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()

struct Stack {
  double *p;
  long row, plane, part, x0, y0;
  __attribute__((device, always_inline)) double &
  operator()(long x, long y, long z, int n) const {
    return p[(x - x0) + (y - y0) * row + z * plane + n * part];
  }
};

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
k(Stack out, Stack a, Stack b, Stack c, Stack d, Stack e, int width,
  int parts) {
  long x = BLOCK(x) * 16L + THREAD(x), y = BLOCK(y) * 16L + THREAD(y);
  long z = THREAD(z);
  if (x >= width)
    return;
#pragma nounroll
  for (int n = 0; n <= (parts & 1); ++n)
    out(x, y, z, n) = a(x, y, z, n) * b(x, y, z, n) +
                      c(x, y, z, n) * d(x, y, z, n) + e(x, y, z, n);
}
