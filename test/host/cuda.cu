// One flag runs the planner on the device half of a CUDA file.

// DEFINE: %{clang} = clang -nogpuinc -nogpulib --offload-arch=sm_90 --cuda-device-only -O2 -S %s \
// DEFINE:   --cuda-feature=+ptx80 -fpass-plugin=%plugin -Rpass=gepsink -o %t
// RUN: env GEPSINK_OPTIONS=trials=0 %{clang} 2>&1 | FileCheck %s
// RUN: %{clang} --cuda-path=%cuda 2>&1 | FileCheck %s --check-prefixes=CHECK,TRIAL
// RUN: env CUDA_PATH=%cuda %{clang} 2>&1 | FileCheck %s --check-prefixes=CHECK,TRIAL

extern __attribute__((shared)) float in[];

__attribute__((global)) void swizzle(float *out) {
  unsigned lane = __nvvm_read_ptx_sreg_tid_x() & 252;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    // CHECK: cuda.cu:[[@LINE+1]]:{{[0-9]+}}: remark: 8 accesses share 1 base instead of 8
    sum += in[lane ^ (48 + 256 * i)];
  out[lane] = sum;
}
// TRIAL: remark: {{.*}}swizzle{{.*}} uses plan
