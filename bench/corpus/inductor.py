"""Kernels that torch.compile writes to train real networks, with dynamic shapes."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypedDict

from corpus.builder import Unit
from corpus.triton_frontend import TritonProgram, extract, gpu_target, load_module
from launches.contents import Poison, Uniform, width
from launches.description import Argument, Buffer, Launch, Role, Scalar
from launches.shorthand import NULL
from tools import packages
from tools.memo import recalled
from tools.toolchain import AMDGPU, SetupError, ToolError, llvm_tool, run


@dataclass(frozen=True)
class Network:
    """A model of transformers in bf16, of its default size but with few layers."""

    model: str
    options: dict[str, object]
    batch: tuple[int, ...]


TOKENS, IMAGES = (8, 1000), (64, 3, 224, 224)
NETWORKS = {
    "llama": Network(
        "LlamaForCausalLM", {"num_hidden_layers": 1, "num_key_value_heads": 8}, TOKENS
    ),
    "t5": Network(
        "T5ForConditionalGeneration",
        {"num_layers": 1, "decoder_start_token_id": 0},
        TOKENS,
    ),
    "vit": Network("ViTModel", {"num_hidden_layers": 1}, IMAGES),
    "resnet": Network(
        "ResNetModel", {"depths": [1, 1], "hidden_sizes": [256, 512]}, IMAGES
    ),
    "convnext": Network(
        "ConvNextModel",
        {"num_stages": 2, "depths": [1, 1], "hidden_sizes": [96, 192]},
        IMAGES,
    ),
    "efficientnet": Network(
        "EfficientNetModel",
        # The first two blocks of B0.
        {"width_coefficient": 1.0, "depth_coefficient": 1.0, "hidden_dim": 1280}
        | {"in_channels": [32, 16], "out_channels": [16, 24], "strides": [1, 2]}
        | {
            "kernel_sizes": [3, 3],
            "num_block_repeats": [1, 1],
            "expand_ratios": [1, 6],
        },
        IMAGES,
    ),
}
STEPS = ("forward", "backward")
KERNELS_OF_A_STEP = 4
# A launch with less data takes the same time whatever its code.
LEAST_BYTES = 1 << 20

TRANSFORMERS = "5.27.1"
CAPTURE = Path(__file__).with_name("inductor_capture.py")
GPU = Path(__file__).with_name("inductor_gpu.cpp")
TIMEOUT_SECONDS = 1800
# The names that a kernel and Inductor's helpers import from PyTorch.
PRELUDE = """\
import math as pymath
import triton
import triton.language as tl
from triton.language import math, math as tl_math
from triton.language.extra import libdevice
"""


class Captured(TypedDict):
    """One launch, as inductor_capture.py describes it."""

    function: str
    source: str
    signature: dict[str, str]
    constants: dict[str, Any]
    attributes: list[tuple[int, Any]]
    options: dict[str, Any]
    grid: tuple[int, int, int]
    arguments: dict[str, Any]  # a number, or {"bytes": N} for a tensor


def transformers() -> Path:
    def download(scratch: Path) -> Path:
        install = ["install", "--target=root", f"transformers=={TRANSFORMERS}"]
        pip = [str(packages.torch_python()), "-m", "pip", *install]
        run(pip, cwd=scratch, timeout=TIMEOUT_SECONDS)
        return scratch / "root"

    return packages.unpacked("transformers", TRANSFORMERS, download)


def torch_prefix() -> Path:
    return packages.torch_python().parents[1]


def run_capture(network: str, target: str) -> Any:
    prefix = torch_prefix()
    with tempfile.TemporaryDirectory(prefix="gepsink-") as scratch:
        library = f"{scratch}/gpu.so"
        options = ["-std=c++20", "-shared", "-fPIC", f"-isystem{prefix}/include"]
        options += [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        options += ["-ltorch_cpu", "-lc10", "-o", library]
        run([llvm_tool("clang++"), GPU, *options])
        variables = {
            "LD_PRELOAD": library,
            "PYTHONPATH": f"{packages.triton()}:{transformers()}",
            "TORCHINDUCTOR_CACHE_DIR": scratch,
        }
        python = [str(packages.torch_python()), "-P", str(CAPTURE), target, network]
        try:
            output = run(python, env=variables, timeout=TIMEOUT_SECONDS).stdout
        except ToolError as error:  # Each of the network's units would fail in turn.
            raise SetupError(f"cannot capture {network}: {error}") from None
    return json.loads(output.splitlines()[-1])


@cache
def capture(name: str, target: str) -> dict[str, list[Captured]]:
    """The launches of each step, in their order."""
    network = json.dumps(asdict(NETWORKS[name]))
    versions = [packages.TORCH, packages.TRITON, TRANSFORMERS]
    inputs = [*versions, CAPTURE.read_text(), GPU.read_text(), network, target]
    compute = partial(run_capture, network, target)
    steps: dict[str, list[Captured]] = recalled("captured", inputs, compute)
    return steps


def body(launch: Captured) -> str:
    return launch["source"].partition(f"def {launch['function']}")[2]


def tensor_bytes(launch: Captured) -> int:
    return sum(
        it["bytes"] for it in launch["arguments"].values() if isinstance(it, dict)
    )


def pick(launches: Sequence[Captured]) -> list[Captured]:
    """Evenly spaced among a step's distinct kernels, in the order of their launches.

    Kernels that differ only in their numbers count as one.
    """
    distinct: dict[str, Captured] = {}
    for launch in launches:
        if tensor_bytes(launch) >= LEAST_BYTES and "tl.load" in body(launch):
            distinct.setdefault(re.sub(r"\b\d+\b", "", body(launch)), launch)
    kernels, count = list(distinct.values()), KERNELS_OF_A_STEP
    if len(kernels) < count:
        raise ToolError(f"a step has only {len(kernels)} kernels, not {count}")
    return [kernels[(2 * n + 1) * len(kernels) // (2 * count)] for n in range(count)]


def index_limit(launch: Captured) -> int:
    """The least extent that the kernel checks an index against, or wraps one by."""
    source = launch["source"]
    limits = re.findall(r'index out of bounds: [^"]* < ([^"]+)"', source)
    limits += re.findall(r"\], (\d+), tl\.int32\).*\n.* \+ .*\n.* < 0\n", source)
    return min((int(launch["arguments"].get(it, it)) for it in limits), default=2)


def argument(launch: Captured, name: str) -> Argument:
    kind, value = launch["signature"][name], launch["arguments"][name]
    if not kind.startswith("*"):
        return Scalar(kind, value)
    element = "u8" if kind == "*i1" else kind[1:]
    count = value["bytes"] // width(element)
    role: Role = "input"
    if re.search(rf"tl\.atomic_\w+\({name}\b", launch["source"]):
        role = "unordered"
    elif re.search(rf"tl\.store\({name}\b", launch["source"]):
        if not re.search(rf"tl\.load\({name}\b", launch["source"]):
            return Buffer(element, count, "output", Poison())
        role = "updated"
    if element[0] in "iu":
        limit = 2 if kind == "*i1" else index_limit(launch)
        return Buffer(element, count, role, Uniform(0, limit))
    # Positive, since some are variances or sums of exponentials.
    return Buffer(element, count, role, Uniform(0.1, 1))


def real_launch(launch: Captured, threads: int, shared_bytes: int) -> Launch:
    arguments = {name: argument(launch, name) for name in launch["arguments"]}
    # Triton gives every kernel these two.
    arguments |= {"global_scratch": NULL, "profile_scratch": NULL}
    x, y, z = launch["grid"]
    return Launch((x, y, z), (threads, 1, 1), arguments, shared_bytes)


@dataclass(frozen=True)
class InductorKernel(TritonProgram):
    network: str
    step: str
    number: int

    def captured(self, target: str) -> Captured:
        return pick(capture(self.network, target)[self.step])[self.number]

    def inputs(self, target: str) -> Sequence[str]:
        return [packages.TRITON, json.dumps(self.captured(target))]

    def compiler(self, triton: ModuleType, target: str) -> Callable[[], Any]:
        kernel = self.captured(target)
        runtime = next(
            torch_prefix().glob("lib/*/site-packages/torch/_inductor/runtime")
        )
        modules = [(runtime / "triton_helpers.py").read_text(), kernel["source"]]
        text = extract(kernel["function"], modules, ("triton_helpers",))
        name = f"{self.network}_{self.step}_{self.number}_{target}"
        source = triton.compiler.ASTSource(
            getattr(load_module(name, f"{PRELUDE}\n\n{text}"), kernel["function"]),
            kernel["signature"],
            kernel["constants"],
            {(position,): each for position, each in kernel["attributes"]},
        )
        gpu = gpu_target(triton, target)
        return partial(triton.compile, source, target=gpu, options=kernel["options"])

    def launch(self, _name: str, target: str) -> Launch:
        metadata = self.lower(target)[1]
        threads = metadata["num_warps"] * (64 if target == AMDGPU else 32)
        return real_launch(self.captured(target), threads, metadata["shared"])


def units(network: str) -> Iterator[Unit]:
    for step in STEPS:
        for number in range(KERNELS_OF_A_STEP):
            kernel = InductorKernel(network, step, number)
            yield Unit(
                f"{step}_{number}", kernel, single_kernel=True, launch=kernel.launch
            )
