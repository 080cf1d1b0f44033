"""ViennaCL's sparse products, solvers, multigrid and FFT, in CUDA."""

import re
from collections.abc import Iterator

from corpus.builder import Unit
from corpus.clang_frontend import instantiate
from corpus.science.frontend import cuda
from tools import packages

HEADERS = (
    "sparse_matrix_operations sparse_matrix_operations_solve ilu_operations "
    "amg_operations iterative_operations fft_operations"
)
PREAMBLE = """
    namespace viennacl { struct row_major; struct column_major; }
    template <class> struct mat_mult_matrix_index;
    using Rows = mat_mult_matrix_index<viennacl::row_major>;
    using Columns = mat_mult_matrix_index<viennacl::column_major>;
    typedef size_t vcl_size_t;
"""
KERNELS = [
    "compressed_matrix_vec_mul_kernel<8, spmv_alpha_beta, double>",
    "compressed_matrix_vec_mul_adaptive_kernel<spmv_pure, double>",
    "compressed_matrix_d_mat_mul_kernel<Rows, Rows, double>",
    "coordinate_matrix_vec_mul_kernel<double>",
    "coordinate_matrix_d_mat_mul_kernel<Columns, Columns, float>",
    "ell_matrix_vec_mul_kernel<spmv_pure, float>",
    "sliced_ell_matrix_vec_mul_kernel<spmv_alpha_beta, double>",
    "hyb_matrix_d_mat_mul_kernel<Rows, Columns, double>",
    "csr_lu_forward_kernel<double>",
    "csr_block_trans_lu_backward<double>",
    "ilu_chow_patel_sweep_kernel<double>",
    "amg_interpol_sa_kernel<double>",
    "compressed_matrix_smooth_jacobi_kernel<double>",
    "pipelined_cg_hyb_vec_mul_kernel<double>",
    "pipelined_bicgstab_vector_kernel<double>",
    "pipelined_gmres_gram_schmidt_stage1_kernel<double>",
    "fft_direct<float2, float>",
    "fft_radix2<float2, float>",
    "fft_radix2_local<float2, float>",
    "fft_reorder<float2>",
]


def units() -> Iterator[Unit]:
    root = packages.debian_package("libviennacl-dev", "1.7.1+dfsg1")
    folder = root / "usr/include/viennacl/linalg/cuda"
    text = "".join((folder / f"{h}.hpp").read_text() for h in HEADERS.split())
    # The host code needs all of CUDA's runtime, so take only the device code.
    names = "|".join(kernel.partition("<")[0] for kernel in KERNELS)
    start = (
        rf"__global__ void (?:{names})\(|inline .*__device__|struct (?:spmv|mat_mult)_"
    )
    definition = rf"(?m)^( *)(?:template.*\s+)?(?:{start})(?s:.*?)^\1}};?"
    source = "\n".join(match[0] for match in re.finditer(definition, text))
    source = PREAMBLE + source + instantiate([], KERNELS)
    yield Unit("linalg", cuda(source))
