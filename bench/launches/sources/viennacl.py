"""ViennaCL fixes each kernel's grid and block, whatever the size of the problem."""

from launches.contents import Values
from launches.description import Argument, Buffer, Launch, Scalar
from launches.problems import sparse
from launches.problems.sparse import LOWER, SLICE_ROWS, STRICTLY_LOWER, WHOLE, WIDTH
from launches.shorthand import (
    computed,
    f32,
    f64,
    i32,
    integers,
    listed,
    numbers,
    output,
    updated,
    zeros,
)

# The matrices are Laplacians on cubes. The small one serves products with dense
# matrices, and block solves. The smallest is solved by a single thread.
SIDE, SMALL_SIDE, SERIAL_SIDE = 100, 32, 20
SIZE, SMALL_SIZE = SIDE**3, SMALL_SIDE**3
VECTOR, RESULT = numbers("fp64", SIZE), output("fp64", SIZE)
COORDINATE_GROUPS, ILU_BLOCKS = 64, 8
# A dense matrix is padded to a multiple of this on both axes.
PADDING = 128
INDEX = "mat_mult_matrix_index"


def launch(blocks: int, threads: int, /, **arguments: Argument) -> Launch:
    return Launch((blocks, 1, 1), (threads, 1, 1), arguments)


def strided(name: str, buffer: Buffer) -> dict[str, Argument]:
    return {name: buffer, f"start_{name}": i32(0), f"inc_{name}": i32(1)}


def pattern(side: int, part: int = WHOLE, prefix: str = "") -> dict[str, Buffer]:
    entries = sparse.count(side, part)
    return {
        f"{prefix}row_indices": computed(
            "u32", side**3 + 1, "sparse.starts", side, part
        ),
        f"{prefix}column_indices": computed(
            "u32", entries, "sparse.columns", side, part
        ),
    }


def elements(side: int, part: int = WHOLE, element: str = "fp64") -> Buffer:
    return computed(element, sparse.count(side, part), "sparse.values", side, part)


def compressed(side: int, part: int = WHOLE) -> dict[str, Buffer]:
    return {**pattern(side, part), "elements": elements(side, part)}


def coordinate(side: int, element: str) -> dict[str, Buffer]:
    groups = COORDINATE_GROUPS
    return {
        "coords": computed("u32", 2 * sparse.count(side), "sparse.coordinates", side),
        "elements": elements(side, element=element),
        "group_boundaries": computed(
            "u32", groups + 1, "sparse.group_boundaries", side, groups
        ),
    }


def ell(side: int, element: str, rows_at_once: int = 0) -> dict[str, Buffer]:
    count, sizes = WIDTH * side**3, (side, rows_at_once or side**3)
    return {
        "ell_coords": computed("u32", count, "sparse.padded_columns", *sizes),
        "ell_elements": computed(element, count, "sparse.padded_values", *sizes),
    }


def hybrid(side: int) -> dict[str, Buffer]:
    """ELL is as wide as 80% of the rows need, which leaves the rest nothing here."""
    rest = {"csr_cols": zeros("u32", 1), "csr_elements": zeros("fp64", 1)}
    return {**ell(side, "fp64"), "csr_rows": zeros("u32", side**3 + 1), **rest}


def dense(element: str, columns: int) -> dict[str, Argument]:
    """A factor and a result."""
    layout = integers(row_start=0, col_start=0, row_inc=1, col_inc=1)
    layout |= integers(row_size=SMALL_SIZE, col_size=columns)
    layout |= integers(internal_rows=SMALL_SIZE, internal_cols=PADDING)
    arguments: dict[str, Argument] = {}
    for name, make in (("d_mat", numbers), ("result", output)):
        arguments[name] = make(element, SMALL_SIZE * PADDING)
        arguments |= {f"{name}_{key}": value for key, value in layout.items()}
    return arguments


def vector_products() -> dict[str, Launch]:
    x, size = strided("x", VECTOR), i32(SIZE)
    assigned = {"alpha": f64(1), **strided("result", RESULT)}
    added = {"alpha": f64(-1), **strided("result", updated("fp64", SIZE))}
    # A block of rows has at most 1024 entries.
    most_rows = 1024 // WIDTH
    blocks, slices = -(-SIZE // most_rows), SIZE // SLICE_ROWS
    sliced = ell(SIDE, "fp64", SLICE_ROWS)
    return {
        "compressed_matrix_vec_mul_kernel_8u_spmv_alpha_beta_double": launch(
            512, 256, **compressed(SIDE), **x, **added, size_result=size, beta=f64(1)
        ),
        "compressed_matrix_vec_mul_adaptive_kernel_spmv_pure_double": launch(
            512, 256, **pattern(SIDE),
            row_blocks=computed(
                "u32", blocks + 1, "sparse.row_blocks", SIDE, most_rows
            ),
            elements=elements(SIDE), num_blocks=i32(blocks),
            **x, **assigned, size_result=size, beta=f64(0),
        ),
        "coordinate_matrix_vec_mul_kernel_double": launch(
            COORDINATE_GROUPS, 128, **coordinate(SIDE, "fp64"),
            **x, **assigned, beta=f64(0)
        ),
        "ell_matrix_vec_mul_kernel_spmv_pure_float": launch(
            256, 128, **ell(SIDE, "fp32"), **strided("x", numbers("fp32", SIZE)),
            alpha=f32(1), **strided("result", output("fp32", SIZE)), beta=f32(0),
            **integers(row_num=SIZE, col_num=SIZE, internal_row_num=SIZE),
            **integers(items_per_row=WIDTH, aligned_items_per_row=WIDTH),
        ),
        "sliced_ell_matrix_vec_mul_kernel_spmv_alpha_beta_double": launch(
            256, 256,
            columns_per_block=Buffer("u32", slices, "input", Values((WIDTH,))),
            column_indices=sliced["ell_coords"],
            block_start=computed("u32", slices, "sparse.slice_starts", SIDE),
            elements=sliced["ell_elements"], **x, size_x=size,
            **added, size_result=size, beta=f64(1), block_size=i32(SLICE_ROWS),
        ),
    }  # fmt: skip


def matrix_products() -> dict[str, Launch]:
    """The files' names are cut short."""
    rows, columns = (f"{INDEX}_viennacl_{kind}_major" for kind in ("row", "column"))
    return {
        f"compressed_matrix_d_mat_mul_kernel_{rows}_{INDEX}_vi": launch(
            128, 128, **compressed(SMALL_SIDE), **dense("fp64", 128)
        ),
        f"coordinate_matrix_d_mat_mul_kernel_{columns}_{INDEX}": launch(
            COORDINATE_GROUPS, 128,
            **coordinate(SMALL_SIDE, "fp32"), **dense("fp32", 16)
        ),
        f"hyb_matrix_d_mat_mul_kernel_{rows}_{INDEX}_viennacl_": launch(
            256, 128, **hybrid(SMALL_SIDE),
            **integers(row_num=SMALL_SIZE, internal_row_num=SMALL_SIZE),
            **integers(items_per_row=WIDTH, aligned_items_per_row=WIDTH),
            **dense("fp64", 16),
        ),
    }  # fmt: skip


def preconditioners() -> dict[str, Launch]:
    small, entries = SMALL_SIDE, sparse.count(SIDE)
    strict, step = sparse.count(small, STRICTLY_LOWER), SMALL_SIZE // ILU_BLOCKS
    ends = [step * (block + end) for block in range(ILU_BLOCKS) for end in (0, 1)]
    lower, factor = elements(SIDE, LOWER), output("fp64", sparse.count(SIDE, LOWER))
    return {
        "csr_lu_forward_kernel_double": launch(
            1, 128, **compressed(SERIAL_SIDE, LOWER),
            vector=updated("fp64", SERIAL_SIDE**3), size=i32(SERIAL_SIDE**3),
        ),
        "csr_block_trans_lu_backward_double": launch(
            ILU_BLOCKS, 128,
            row_jumper_U=computed(
                "u32", SMALL_SIZE + 1, "sparse.block_starts", small, ILU_BLOCKS
            ),
            column_indices_U=computed(
                "u32", strict, "sparse.block_columns", small, ILU_BLOCKS
            ),
            elements_U=numbers("fp64", strict, -1, 0),
            diagonal_U=numbers("fp64", SMALL_SIZE, 5, 6),
            block_offsets=listed("u32", ends),
            result=updated("fp64", SMALL_SIZE), size=i32(SMALL_SIZE),
        ),
        "ilu_chow_patel_sweep_kernel_double": launch(
            128, 128,
            **pattern(SIDE, LOWER, "L_"), L_elements=factor, L_backup=lower,
            L_size1=i32(SIZE), aij_L=lower,
            **pattern(SIDE, LOWER, "U_"), U_elements=factor,
            U_backup=lower, aij_U=lower,
        ),
        "amg_interpol_sa_kernel_double": launch(
            128, 128, **compressed(SIDE), **integers(A_size1=SIZE, A_nnz=entries),
            Jacobi_row_indices=output("u32", SIZE + 1),
            Jacobi_col_indices=output("u32", entries),
            Jacobi_elements=output("fp64", entries), omega=f64(2 / 3),
        ),
        "compressed_matrix_smooth_jacobi_kernel_double": launch(
            128, 128, **compressed(SIDE), weight=f64(2 / 3),
            x_old=VECTOR, x_new=RESULT, rhs=VECTOR, size=i32(SIZE),
        ),
    }  # fmt: skip


def solvers() -> dict[str, Launch]:
    changed, step, dimension = updated("fp64", SIZE), 10, 20
    stored = -(-SIZE // PADDING) * PADDING
    return {
        "pipelined_cg_hyb_vec_mul_kernel_double": launch(
            256, 256, **hybrid(SIDE),
            **integers(internal_row_num=SIZE, items_per_row=WIDTH),
            p=VECTOR, Ap=RESULT, size=i32(SIZE),
            inner_prod_buffer=output("fp64", 3 * 256), buffer_size=i32(256),
        ),
        "pipelined_bicgstab_vector_kernel_double": launch(
            256, 256, result=changed, alpha=f64(0.3),
            p=changed, omega=f64(0.2), s=VECTOR,
            residual=changed, As=VECTOR, beta=f64(0.5), Ap=VECTOR, r0star=VECTOR,
            inner_prod_buffer=output("fp64", 6 * 256), size=i32(SIZE),
        ),
        "pipelined_gmres_gram_schmidt_stage1_kernel_double": launch(
            128, 128, krylov_basis=numbers("fp64", dimension * stored),
            **integers(size=SIZE, internal_size=stored, k=step),
            vi_in_vk_buffer=output("fp64", 128 * dimension), chunk_size=i32(128),
        ),
    }  # fmt: skip


def transforms() -> dict[str, Launch]:
    """Up to 512 points fit shared memory. A size that is no power of two is direct."""

    def batch(size: int, count: int) -> dict[str, Scalar]:
        return integers(size=size, stride=size, batch_num=count)

    order, odd, bits = {"is_row_major": Scalar("u8", 0)}, 3000, 20
    forward, signal = {"sign": f32(-1), **order}, updated("fp32", 2 << bits)
    whole = {"bit_size": i32(bits), **batch(1 << bits, 1)}
    return {
        "fft_direct_float2_float": launch(
            128, 128, input=numbers("fp32", 2 * odd), output=output("fp32", 2 * odd),
            **batch(odd, 1), **forward,
        ),
        "fft_radix2_float2_float": launch(
            128, 128, input=signal, s=i32(bits // 2), **whole, **forward
        ),
        "fft_radix2_local_float2_float": launch(
            128, 128, input=updated("fp32", 2 * 512 * 512), bit_size=i32(9),
            **batch(512, 512), **forward,
        ),
        "fft_reorder_float2": launch(128, 128, input=signal, **whole, **order),
    }  # fmt: skip


def launches(target: str) -> dict[str, Launch]:
    parts = (vector_products, matrix_products, preconditioners, solvers, transforms)
    return {f"linalg.{name}": each for part in parts for name, each in part().items()}
