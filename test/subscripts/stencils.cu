// Stencils with runtime extents take fewer instructions than stock on both targets.
// The plan is named, because one of them gains too little time to be chosen.

// clang 18 refuses the __float128 of a recent libstdc++ in device code.
// bench/compare knows NVPTX kernels by the calling convention of LLVM 20.
// REQUIRES: llvm-20+
// RUN: env GEPSINK_OPTIONS=plan=share+rows %python -B %root/bench/compare --plugin %plugin %s -- -Rpass=gepsink \
// RUN:   -U__FLOAT128__ -U__SIZEOF_FLOAT128__ 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

// CHECK-LABEL: nine_points on gfx942
// CHECK: {{^}}  instructions {{.*}} -
// CHECK-LABEL: seven_points on gfx942
// CHECK: {{^}}  instructions {{.*}} -
// CHECK-LABEL: nine_points on sm_90
// CHECK: {{^}}  instructions {{.*}} -
// CHECK-LABEL: seven_points on sm_90
// CHECK: {{^}}  instructions {{.*}} -

// REMARK: 3 rows share one base and a stride (the array is [?][%{{.*}}] x 4 bytes)
// REMARK: 5 rows share one base and a stride (the array is [?][%{{.*}}][%{{.*}}] x 4 bytes)

#define AT(dy, dx) in[(y + (dy)) * w + (x + (dx))]
#define AT3(dz, dy, dx) in[((z + (dz)) * h + (y + (dy))) * w + (x + (dx))]

__global__ void nine_points(const float *__restrict__ in,
                            float *__restrict__ out, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
    return;
  float centre = AT(0, 0);
  float sides = AT(0, -1) + AT(0, 1) + AT(-1, 0) + AT(1, 0);
  float corners = AT(-1, -1) + AT(-1, 1) + AT(1, -1) + AT(1, 1);
  out[y * w + x] = 0.25f * centre + 0.125f * sides + 0.0625f * corners;
}

__global__ void seven_points(const float *__restrict__ in,
                             float *__restrict__ out, int w, int h, int d) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || y < 1 || z < 1 || x >= w - 1 || y >= h - 1 || z >= d - 1)
    return;
  out[(z * h + y) * w + x] = 6 * AT3(0, 0, 0) - AT3(-1, 0, 0) - AT3(1, 0, 0) -
                             AT3(0, -1, 0) - AT3(0, 1, 0) - AT3(0, 0, -1) -
                             AT3(0, 0, 1);
}
