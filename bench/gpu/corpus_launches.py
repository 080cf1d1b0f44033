"""The kernels that are timed, and how those of the corpus are launched.

Every size here is a multiple of its kernel's tile, so no buffer needs padding.
"""

from dataclasses import dataclass

import numpy as np

from arguments import Launch, Scalar
from buffers import Blocks, Numbers, Output
from science_launches import SCIENCE_LAUNCHES

i32, u64, f32 = np.int32, np.uint64, np.float32

# A layer of a 7B language model, on a prompt of 2048 tokens.
ROWS, DEPTH, TOKENS = 11008, 4096, 2048


@dataclass(frozen=True)
class Quantization:
    """A block_q* struct of Candle, and the tile of the kernel that reads it."""

    values: int
    size: int
    scale_offsets: tuple[int, ...]
    tile_rows: int
    tile_tokens: int


QUANTIZATIONS = {
    "q4_0": Quantization(32, 18, (0,), tile_rows=128, tile_tokens=64),
    "q5_1": Quantization(32, 24, (0, 2), tile_rows=64, tile_tokens=128),
    "q8_0": Quantization(32, 34, (0,), tile_rows=64, tile_tokens=128),
    "q2_K": Quantization(256, 84, (80, 82), tile_rows=128, tile_tokens=64),
    "q4_K": Quantization(256, 144, (0, 2), tile_rows=128, tile_tokens=64),
    "q6_K": Quantization(256, 210, (208,), tile_rows=64, tile_tokens=64),
}


def candle_mul_mat(name: str, kind: Quantization) -> Launch:
    return Launch(
        f"candle.mul_mat_{name}",
        f"candle.quantized.mul_mat_{name}",
        grid=(ROWS // kind.tile_rows, TOKENS // kind.tile_tokens, 1),
        block=(32, 4, 1),
        arguments={
            "vx": Blocks(kind.size, ROWS * DEPTH // kind.values, kind.scale_offsets),
            "vy": Blocks(36, TOKENS * DEPTH // 32, (0, 2)),  # block_q8_1
            "dst": Output("fp32", ROWS * TOKENS),
            "ncols_x": i32(DEPTH),
            "nrows_x": i32(ROWS),
            "ncols_y": i32(TOKENS),
            "nrows_y": i32(DEPTH),
            "nrows_dst": i32(ROWS),
        },
    )


def clblast_gemm(tuning: int, tile: int, threads: int) -> Launch:
    size = 4096
    return Launch(
        f"clblast.gemm{tuning}",
        f"clblast.gemm{tuning}.Xgemm",
        grid=(size // tile, size // tile, 1),
        block=(threads, threads, 1),
        arguments={
            "kSizeM": i32(size),
            "kSizeN": i32(size),
            "kSizeK": i32(size),
            "arg_alpha": f32(1),
            "arg_beta": f32(0),  # so that cgm is not read
            "agm": Numbers("fp32", size * size),
            "bgm": Numbers("fp32", size * size),
            "cgm": Output("fp32", size * size),
            "b_offset": i32(0),
            "c_offset": i32(0),
        },
    )


def ggml_mul_mm_q5_k() -> Launch:
    """The corpus has the variant in which 64 threads compute a tile of 64 by 64."""
    blocks = ROWS * DEPTH // 256
    return Launch(
        "ggml-opencl.mul_mm_q5_k",
        "ggml-opencl.mul_mm_q5_k_f32_l4_lm.kernel_mul_mm_q5_k_f32_l4_lm",
        grid=(ROWS // 64, TOKENS // 64, 1),
        block=(64, 1, 1),
        arguments={
            "src0_q": Blocks(128, blocks),
            "src0_qh": Blocks(32, blocks),
            "src0_s": Blocks(12, blocks),
            "src0_d": Blocks(2, blocks, (0,)),
            "src0_dm": Blocks(2, blocks, (0,)),
            "src1": Numbers("fp32", TOKENS * DEPTH),
            "offset1": u64(0),
            "dst": Output("fp32", ROWS * TOKENS),
            "offsetd": u64(0),
            "ne00": i32(DEPTH),
            "ne01": i32(ROWS),
            "ne02": i32(1),
            "ne11": i32(TOKENS),
            "ne12": i32(1),
            "stride_a": i32(DEPTH),
            "stride_b": i32(DEPTH),
            "stride_d": i32(ROWS),
            "batch_stride_a": i32(ROWS * DEPTH),
            "batch_stride_b": i32(TOKENS * DEPTH),
            "batch_stride_d": i32(ROWS * TOKENS),
            "r2": i32(1),
            "r3": i32(1),
        },
    )


# Triton ends every parameter list with these, and these kernels use neither.
TRITON_SCRATCH = {"global_scratch": u64(0), "profile_scratch": u64(0)}
# The kernels of Flash Linear Attention are compiled for the last three.
BATCH, LENGTH, HEADS, HEAD_SIZE, CHUNK = 4, 4096, 16, 128, 64
POSITIONS = BATCH * LENGTH * HEADS
FLA_VECTORS = Numbers("bf16", POSITIONS * HEAD_SIZE)
FLA_STATES = Numbers("bf16", POSITIONS // CHUNK * HEAD_SIZE * HEAD_SIZE)
FLA_OUTPUT = Output("bf16", POSITIONS * HEAD_SIZE)
FLA_TAIL: dict[str, Scalar] = {
    "scale": f32(HEAD_SIZE**-0.5),
    "T": i32(LENGTH),
    **TRITON_SCRATCH,
}


def fla_gla_o() -> Launch:
    return Launch(
        "triton.fla_gla_o",
        "triton.fla_gla_o",
        grid=(HEAD_SIZE // 64 * LENGTH // CHUNK, BATCH * HEADS, 1),
        block=(128, 1, 1),
        arguments={
            "q": FLA_VECTORS,
            "v": FLA_VECTORS,
            "g": Numbers("fp32", POSITIONS * HEAD_SIZE, -1, 0),
            "h": FLA_STATES,
            "o": FLA_OUTPUT,
            "A": Numbers("fp32", POSITIONS * CHUNK),
            **FLA_TAIL,
        },
    )


def fla_o_fwd() -> Launch:
    return Launch(
        "triton.fla_o_fwd",
        "triton.fla_o_fwd",
        grid=(LENGTH // CHUNK, BATCH * HEADS, 1),
        block=(256, 1, 1),
        arguments={
            "q": FLA_VECTORS,
            "k": FLA_VECTORS,
            "v": FLA_VECTORS,
            "h": FLA_STATES,
            "g": Numbers("fp32", POSITIONS, -1, 0),
            "o": FLA_OUTPUT,
            **FLA_TAIL,
        },
    )


def liger_ln_bwd() -> Launch:
    rows, columns = 16384, 4096
    programs = rows // 32
    return Launch(
        "triton.liger_ln_bwd",
        "triton.liger_ln_bwd",
        grid=(programs, 1, 1),
        block=(256, 1, 1),
        arguments={
            "X_ptr": Numbers("bf16", rows * columns),
            "stride_x": i32(columns),
            "W_ptr": Numbers("bf16", columns),
            "Mean_ptr": Numbers("bf16", rows, -0.1, 0.1),
            "RSTD_ptr": Numbers("bf16", rows, 1, 2),
            "DX_ptr": Output("bf16", rows * columns),
            "stride_dx": i32(columns),
            "DW_ptr": Output("fp32", programs * columns),
            "stride_dw": i32(columns),
            "DB_ptr": Output("fp32", programs * columns),
            "stride_db": i32(columns),
            "DY_ptr": Numbers("bf16", rows * columns),
            "stride_dy": i32(columns),
            "n_rows": i32(rows),
            "n_cols": i32(columns),
            **TRITON_SCRATCH,
        },
    )


LAUNCHES = {
    launch.name: launch
    for launch in (
        *(candle_mul_mat(name, kind) for name, kind in QUANTIZATIONS.items()),
        clblast_gemm(1, tile=64, threads=8),
        clblast_gemm(3, tile=128, threads=16),
        ggml_mul_mm_q5_k(),
        fla_gla_o(),
        fla_o_fwd(),
        liger_ln_bwd(),
        *SCIENCE_LAUNCHES,
    )
}
