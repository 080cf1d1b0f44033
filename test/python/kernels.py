"""Small kernels for the tests of the scripts."""

OPENCL = """
kernel void first(global float *p) { p[get_global_id(0)] *= 2; }
kernel void second(global int *p) { p[get_global_id(0)] += 3; }
"""
CUDA = """
template <class T> __global__ void twice(T *p) { p[threadIdx.x] *= 2; }
__global__ void copy(int4 *to, const int4 *from) { to[blockIdx.x] = *from; }
void launch(float *p) { twice<<<dim3(1, 2), 64>>>(p); }
"""
UNROLLABLE = """; llc-options: -disable-promote-alloca-to-lds
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @count(ptr addrspace(1) %p) "target-cpu"="gfx942" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
"""
CONVENTIONS = {"amdgcn-amd-amdhsa": "amdgpu", "nvptx64-nvidia-cuda": "ptx"}


def ir(triple, cpu=None):
    attribute = f'"target-cpu"="{cpu}"' if cpu else ""
    return f"""target triple = "{triple}"
define {CONVENTIONS[triple]}_kernel void @store(ptr addrspace(1) %p) {attribute} {{
  store i32 1, ptr addrspace(1) %p
  ret void
}}
"""
