"""Launches of realistic problems for kernels of the corpus."""

import re
from dataclasses import dataclass

from corpus.clang_sources import ggml_root
from gepsink._execute.code_object import CodeObject, Triple
from gepsink._execute.launch import Launch, Value
from gepsink._execute.machine import Machine, Outcome
from gepsink._execute.search import search
from gepsink._execute.signature import Kind, Signature

DEPTH, ROWS, COLUMNS = 4096, 512, 256
STEP_LIMIT = 1_000_000
# A known launch that covers less must compete with an invented one.
ENOUGH_COVERAGE = 0.5


@dataclass(frozen=True)
class Recipe:
    integers: list[int]
    block: Triple | None = None  # None: as many threads as the kernel allows
    groups: tuple[Triple, ...] = ((0, 0, 0), (1, 1, 0))
    zeroed_arguments: tuple[int, ...] = ()


def triton(file: str, _kernel: str) -> Recipe:
    integers = [1024 if "attn" in file else DEPTH]
    if "nattn" in file:
        integers = [2048 * 2048, 2048 * 16, 2048] + [
            2048 * 128 * 8,
            2048 * 128,
            128,
        ] * 2
    return Recipe(integers, groups=((0, 0, 0), (1, 0, 0)))


def candle(_file: str, kernel: str) -> Recipe | None:
    if kernel.startswith("mul_mat_q"):
        return Recipe([DEPTH, ROWS + 100, COLUMNS, DEPTH, ROWS + 100], (32, 4, 1))
    if kernel.startswith("mul_mat_vec"):
        return Recipe([DEPTH, ROWS, DEPTH, ROWS], (32, 4, 1))
    if kernel.startswith("dequantize_mul"):
        return Recipe([DEPTH, ROWS], (32, 1, 1))
    if kernel.startswith("dequantize_block"):
        return Recipe([], (32 if "q8_K" in kernel else 64, 1, 1))
    return None


def clblast(_file: str, kernel: str) -> Recipe | None:
    if kernel == "Xgemm":
        return Recipe([ROWS, COLUMNS, DEPTH, 0, 0])
    if "Direct" in kernel:
        return Recipe([ROWS, COLUMNS, 2048, 0, 2048, 0, 2048, 0, ROWS, 0, 0, 0])
    if "conv" in kernel:
        side, channels = 56, 128
        gemm = [side * side, COLUMNS, channels * 9, 0, 0, side * side * COLUMNS, 0]
        return Recipe([*gemm, side, side, channels, 3, 3, *[1] * 6, side, side])
    if "trsv" in kernel:
        return Recipe([32, 0, 64, 0, 1, 0, 1, 0, 0, 0], groups=((0, 0, 0),))
    if match := re.match(r"TripleMatMul(\d+)", kernel):
        size, source = int(match[1]), [0, 512] if "Part1" in kernel else []
        return Recipe([512, *source, size, 2, 128], (size // 4, 4, 1))
    return None


def ggml_opencl(file: str, kernel: str) -> Recipe | None:
    """Choose values by the names that the parameters have in the source."""
    if not re.match("mul_m|gem[mv]|rope", file):
        return None
    path = ggml_root() / f"src/ggml-opencl/kernels/{file}.cl"
    source = path.read_text() if path.exists() else ""
    bare_source = re.sub(r"//.*|#.*", "", source)
    match = re.search(
        rf"void\s+{re.escape(kernel)}\s*\((.*?)\)\s*\{{", bare_source, re.DOTALL
    )
    if not match:
        return None
    values = {
        **dict.fromkeys(("K", "ne00", "ne10", "stride_a", "stride_b"), DEPTH),
        **dict.fromkeys(("M", "ne01", "ne0", "stride_d"), ROWS),
        **dict.fromkeys(("N", "ne11", "ne1"), COLUMNS),
        **dict.fromkeys(("nb02", "nb03", "nb12", "nb13"), 65536),
        **{f"batch_stride_{matrix}": 65536 for matrix in "abd"},
        "nb00": 18,
        "nb01": 4352,
        "nb11": 4 * DEPTH,
        "nb21": 64,
        "ne20": 2,
        "ne21": 2,
    }
    if file == "rope":
        values.update(nb00=4, nb0=4, nb1=4 * ROWS, n_dims=64, n_offs=0, n_ctx_orig=4096)
    parameters = match[1].split(",")
    names = [re.findall(r"\w+", parameter)[-1] for parameter in parameters]
    integers = [
        values.get(name, 0 if "offset" in name else 1)
        for name, parameter in zip(names, parameters, strict=True)
        if "*" not in parameter and "float" not in parameter
    ]
    block = (16, 8, 1) if file == "mul_mat_f16_f32" else (64, 1, 1)
    tile = re.search(r"#define TM (\d+)", source)
    if "mul_mm" in file and tile and "INTEL" not in source:
        block = (512 // int(tile[1]), 1, 1)
    indices = "src1" if file == "rope" else "src2"
    zeroed = tuple(index for index, name in enumerate(names) if name == indices)
    return Recipe(integers, block, zeroed_arguments=zeroed)


RECIPES = {
    "triton": triton,
    "candle": candle,
    "clblast": clblast,
    "ggml-opencl": ggml_opencl,
}


def known_launch(name: str, code: CodeObject, signature: Signature) -> Launch | None:
    """Return the launch for SOURCE.FILE.KERNEL, if there is one that fits."""
    source, file, kernel, *_ = *name.split("."), "", ""
    recipe = RECIPES[source](file, kernel) if source in RECIPES else None
    wanted = sum(slot.kind is Kind.INTEGER for slot in signature.slots)
    if recipe is None or len(recipe.integers) < wanted:
        return None
    integers = iter(recipe.integers)
    values: list[Value] = []
    for slot in signature.slots:
        if slot.kind is Kind.BUFFER:
            values.append(
                "zeros" if slot.argument in recipe.zeroed_arguments else "floats"
            )
        elif slot.kind is Kind.INTEGER:
            values.append(next(integers))
        else:
            values.append(0.75 if slot.kind is Kind.FLOAT else 0)
    required = code.required_block or signature.required_block
    x, y, z = required or recipe.block or (code.max_threads, 1, 1)
    return Launch((x, y, z), (4, 4, 4), recipe.groups, tuple(values), False, STEP_LIMIT)


def choose_launch(name: str, machine: Machine) -> tuple[Launch, Outcome]:
    if launch := known_launch(name, machine.code, machine.signature):
        outcome = machine.run(launch)
        if not outcome.fault and outcome.words_written:
            if outcome.coverage >= ENOUGH_COVERAGE:
                return launch, outcome
            invented, rival = search(machine)
            is_sound = not rival.fault and rival.words_written and not rival.hazards
            if is_sound and rival.coverage > 1.5 * outcome.coverage:
                return invented, rival
            return launch, outcome
    return search(machine)
