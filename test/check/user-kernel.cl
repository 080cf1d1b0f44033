// The command for users' kernels. With i at its largest, `i + 1` wraps.

// OpenCL's built-ins are installed for LLVM 22 alone.
// REQUIRES: llvm-22+
// RUN: env PYTHONPATH=%root/bench %python -B \
// RUN:   %root/check/scripts/user_kernel.py %s --arg i=7 --block 64 \
// RUN:   -- -DSTEP=1 | FileCheck %s --check-prefix=SAME
// RUN: env PYTHONPATH=%root/bench %python -B \
// RUN:   %root/check/scripts/user_kernel.py %s --arg 2=4294967295 \
// RUN:   -- -DSTEP=1 | FileCheck %s --check-prefix=WRAPS

// SAME: gfx942.ll: pair: assume-no-wrap changed no address
// SAME: sm_90.ll: pair: assume-no-wrap changed no address
// SAME: traces: 0 mismatches

// WRAPS: pair: assume-no-wrap CHANGES AN ADDRESS: {{.*}} (line [[@LINE+4]])
// WRAPS-SAME: %i = -1

kernel void pair(global float *p, global float *out, uint i) {
  *out = p[i] + p[i + STEP];
}
