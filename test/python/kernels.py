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
CONVENTIONS = {"amdgcn-amd-amdhsa": "amdgpu", "nvptx64-nvidia-cuda": "ptx"}


def ir(triple, cpu=None):
    attribute = f'"target-cpu"="{cpu}"' if cpu else ""
    return f"""target triple = "{triple}"
define {CONVENTIONS[triple]}_kernel void @store(ptr addrspace(1) %p) {attribute} {{
  store i32 1, ptr addrspace(1) %p
  ret void
}}
"""
