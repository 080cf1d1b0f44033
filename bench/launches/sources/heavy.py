"""Twelve of the corpus's kernels with many registers.

Every size here is a multiple of its kernel's tile, so no buffer needs padding.
"""

from launches.contents import Blocks
from launches.description import Argument, Buffer, Launch, Triple
from launches.shorthand import NULL, f32, i32, i64, integers, numbers, output

# A layer of a 7B language model, on a prompt of 2048 tokens.
ROWS, DEPTH, TOKENS = 11008, 4096, 2048
# For each block_q* struct of Candle: its values, its layout, and the rows and tokens
# in the tile of the kernel that reads it.
QUANTIZATIONS = {
    "q4_0": (32, Blocks(18, (0,)), 128, 64),
    "q5_1": (32, Blocks(24, (0, 2)), 64, 128),
    "q8_0": (32, Blocks(34, (0,)), 64, 128),
    "q2_K": (256, Blocks(84, (80, 82)), 128, 64),
    "q4_K": (256, Blocks(144, (0, 2)), 128, 64),
    "q6_K": (256, Blocks(210, (208,)), 64, 64),
}
Q8_1 = Blocks(36, (0, 2))
# What the corpus's Triton asks for. A slow test compares them.
TRITON_SHARED_BYTES = {
    "gfx942": {"fla_gla_o": 16384, "fla_o_fwd": 49152, "liger_ln_bwd": 16384},
    "sm_90": {"fla_gla_o": 24576, "fla_o_fwd": 65536, "liger_ln_bwd": 8192},
}
LANES = {"gfx942": 64, "sm_90": 32}


def quantized(count: int, blocks: Blocks) -> Buffer:
    return Buffer("u8", count * blocks.size, "input", blocks)


def candle(target: str) -> dict[str, Launch]:
    return {
        f"quantized.mul_mat_{name}": Launch(
            grid=(ROWS // rows, TOKENS // tokens, 1),
            block=(32, 4, 1),
            arguments={
                "vx": quantized(ROWS * DEPTH // values, blocks),
                "vy": quantized(TOKENS * DEPTH // 32, Q8_1),
                "dst": output("fp32", ROWS * TOKENS),
                **integers(ncols_x=DEPTH, nrows_x=ROWS, ncols_y=TOKENS),
                **integers(nrows_y=DEPTH, nrows_dst=ROWS),
            },
        )
        for name, (values, blocks, rows, tokens) in QUANTIZATIONS.items()
    }


def clblast(target: str) -> dict[str, Launch]:
    size = 4096
    return {
        f"gemm{tuning}.Xgemm": Launch(
            grid=(size // tile, size // tile, 1),
            block=(threads, threads, 1),
            arguments={
                **integers(kSizeM=size, kSizeN=size, kSizeK=size),
                "arg_alpha": f32(1),
                "arg_beta": f32(0),  # so that cgm is not read
                "agm": numbers("fp32", size * size),
                "bgm": numbers("fp32", size * size),
                "cgm": output("fp32", size * size),
                **integers(b_offset=0, c_offset=0),
            },
        )
        for tuning, tile, threads in ((1, 64, 8), (3, 128, 16))
    }


def ggml_opencl(target: str) -> dict[str, Launch]:
    """The corpus has the variant in which 64 threads compute a tile of 64 by 64."""
    blocks, name = ROWS * DEPTH // 256, "mul_mm_q5_k_f32_l4_lm"
    arguments: dict[str, Argument] = {
        "src0_q": quantized(blocks, Blocks(128)),
        "src0_qh": quantized(blocks, Blocks(32)),
        "src0_s": quantized(blocks, Blocks(12)),
        "src0_d": quantized(blocks, Blocks(2, (0,))),
        "src0_dm": quantized(blocks, Blocks(2, (0,))),
        "src1": numbers("fp32", TOKENS * DEPTH),
        "offset1": i64(0),
        "dst": output("fp32", ROWS * TOKENS),
        "offsetd": i64(0),
        **integers(ne00=DEPTH, ne01=ROWS, ne02=1, ne11=TOKENS, ne12=1),
        **integers(stride_a=DEPTH, stride_b=DEPTH, stride_d=ROWS),
        **integers(batch_stride_a=ROWS * DEPTH, batch_stride_b=TOKENS * DEPTH),
        **integers(batch_stride_d=ROWS * TOKENS, r2=1, r3=1),
    }
    grid = (ROWS // 64, TOKENS // 64, 1)
    return {f"{name}.kernel_{name}": Launch(grid, (64, 1, 1), arguments)}


def triton(target: str) -> dict[str, Launch]:
    launches = {}

    def add(name: str, grid: Triple, warps: int, /, **arguments: Argument) -> None:
        # Triton ends every parameter list with these, and these kernels use neither.
        arguments |= {"global_scratch": NULL, "profile_scratch": NULL}
        block, shared = (warps * LANES[target], 1, 1), TRITON_SHARED_BYTES[target]
        launches[name] = Launch(grid, block, arguments, shared[name])

    # The kernels of Flash Linear Attention are compiled for the last three.
    batch, length, heads, size, chunk = 4, 4096, 16, 128, 64
    places = batch * length * heads
    vectors, result = numbers("bf16", places * size), output("bf16", places * size)
    states = numbers("bf16", places // chunk * size * size)
    tail = {"scale": f32(size**-0.5), "T": i32(length)}
    add(
        "fla_gla_o", (size // 64 * length // chunk, batch * heads, 1), 4,
        q=vectors, v=vectors, g=numbers("fp32", places * size, -1, 0), h=states,
        o=result, A=numbers("fp32", places * chunk), **tail,
    )  # fmt: skip
    add(
        "fla_o_fwd", (length // chunk, batch * heads, 1), 8,
        q=vectors, k=vectors, v=vectors, h=states, g=numbers("fp32", places, -1, 0),
        o=result, **tail,
    )  # fmt: skip
    rows, columns, programs = 16384, 4096, 512
    matrix, sums = numbers("bf16", rows * columns), output("fp32", programs * columns)
    step = i32(columns)
    add(
        "liger_ln_bwd", (programs, 1, 1), 8,
        X_ptr=matrix, stride_x=step, W_ptr=numbers("bf16", columns),
        Mean_ptr=numbers("bf16", rows, -0.1, 0.1), RSTD_ptr=numbers("bf16", rows, 1, 2),
        DX_ptr=output("bf16", rows * columns), stride_dx=step,
        DW_ptr=sums, stride_dw=step, DB_ptr=sums, stride_db=step,
        DY_ptr=matrix, stride_dy=step, **integers(n_rows=rows, n_cols=columns),
    )  # fmt: skip
    return launches
