"""What generated source spells differently in HIP and in CUDA."""

from gepsink._kernels.ir import AMDGPU, NVPTX

MACROS = {
    AMDGPU: """#define GPU(name) __builtin_amdgcn_##name
#define KERNEL(threads) __attribute__((global, amdgpu_flat_work_group_size(1, threads)))
#define THREAD GPU(workitem_id_x)()
#define GROUP GPU(workgroup_id_x)()
#define GROUP_SIZE GPU(workgroup_size_x)()
#define GROUPS *(const unsigned *)GPU(implicitarg_ptr)()
#define BARRIER \\
  GPU(fence)(__ATOMIC_RELEASE, "workgroup"), GPU(s_barrier)(), \\
  GPU(fence)(__ATOMIC_ACQUIRE, "workgroup")""",
    NVPTX: """#define GPU(name) __nvvm_##name
#define KERNEL(threads) __attribute__((global, launch_bounds(threads)))
#define THREAD (unsigned)GPU(read_ptx_sreg_tid_x)()
#define GROUP (unsigned)GPU(read_ptx_sreg_ctaid_x)()
#define GROUP_SIZE (unsigned)GPU(read_ptx_sreg_ntid_x)()
#define GROUPS (unsigned)GPU(read_ptx_sreg_nctaid_x)()
#define BARRIER __syncthreads()""",
}
LANGUAGE_OPTIONS = {AMDGPU: ["-xhip"], NVPTX: ["-xcuda", "--cuda-feature=+ptx80"]}
