"""The table of processors against NVIDIA's cuda_occupancy.h and against llc."""

import itertools
import math
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from gepsink._kernels.figures import Launch, read_figures
from gepsink._kernels.machine_code import MachineCode
from gepsink._toolchain.process import run
from tools import packages
from tools.toolchain import llvm_tool

CAPABILITIES = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90]
CAPABILITIES += [100, 101, 103, 107, 110, 120, 121]


def llc_processors(triple):
    command = [llvm_tool("llc"), f"-mtriple={triple}", "-mcpu=help"]
    return re.findall(r"(\S+) +- Select the", run(command, stdin="").stderr)


class Kernel(NamedTuple):
    registers: int = 16
    threads: int = 128
    shared_bytes: int = 0
    barriers: int = 0


@pytest.fixture(scope="module")
def nvidia_says(tmp_path_factory):
    runtime = packages.wheel("nvidia-cuda-runtime", "13.4.92")
    cccl = packages.wheel("nvidia-cuda-cccl", "13.3.4.3.1")
    program = tmp_path_factory.mktemp("header") / "occupancy"
    # CCCL would want the whole toolkit if it could see the runtime's headers.
    headers = ["-iquote", runtime / "nvidia/cu13/include"]
    headers += ["-I", cccl / "nvidia/cu13/include/cccl"]
    source = Path(__file__).with_name("cuda_occupancy.cpp")
    run([llvm_tool("clang++"), "-std=c++17", *headers, source, "-o", program])

    def occupancies(capability, kernels):
        lines = [" ".join(map(str, (capability, *kernel))) for kernel in kernels]
        answers = run([program], stdin="\n".join(lines)).stdout.split()
        return dict(zip(kernels, map(float, answers), strict=True))

    return occupancies


def nvidia_occupancy(capability, kernel, body=""):
    code = MachineCode(
        f".entry k()\n{{\n{body}\n}}\n",
        "Compiling entry function 'k'\nFunction properties for k\n"
        "0 bytes spill stores\n"
        f"info : Used {kernel.registers} registers, used {kernel.barriers} barriers\n",
        "/*0000*/ EXIT ;\n.L_x_0:\n/*0010*/ BRA `(.L_x_0);\n",
    )
    launch = Launch(kernel.threads, kernel.shared_bytes)
    return read_figures(f"sm_{capability}", code, launch).occupancy


def beside_steps(answers, count):
    """The kernels on both sides of some of the places where the answer changes."""
    steps = [(a, b) for a, b in itertools.pairwise(answers) if answers[a] != answers[b]]
    return itertools.chain(*steps[:: math.ceil(len(steps) / count)])


def test_every_nvidia_processor_of_llvm_is_compared():
    numbers = {int(name[3:].rstrip("af")) for name in llc_processors("nvptx64")}
    assert {number for number in numbers if number >= 50} <= set(CAPABILITIES)


@pytest.mark.parametrize("capability", CAPABILITIES)
def test_nvidia_occupancy_is_that_of_the_header(nvidia_says, capability):
    sizes = [size + odd for size in range(0, 1 << 17, 128) for odd in (0, 1)]
    kernels = [Kernel(threads=32, barriers=count) for count in (0, 3)]
    kernels += [Kernel(r, t, 9000) for r in (40, 200) for t in (65, 320, 1024)]
    for sweep, count in [
        ([Kernel(registers=count) for count in range(1, 256)], 3),
        ([Kernel(threads=32, shared_bytes=size) for size in sizes], 5),
    ]:
        kernels += beside_steps(nvidia_says(capability, sweep), count)
    for kernel, expected in nvidia_says(capability, list(set(kernels))).items():
        ours = nvidia_occupancy(capability, kernel)
        assert ours == expected if expected else ours > 0, kernel


@pytest.mark.parametrize(("columns", "blocks"), [("128", 4), ("256", 2), ("%r1", 1)])
def test_tensor_memory_limits_the_blocks(columns, blocks):
    body = f"tcgen05.alloc.cta_group::1.sync.aligned.b32 [%rd1], {columns};"
    assert nvidia_occupancy(100, Kernel(threads=128), body) == blocks


def amd_kernel(number, threads, register, shared_bytes):
    """With a launch of one size, where LLVM's best case is the only case."""
    store = f"store volatile i8 0, ptr addrspace(3) @lds{number}"
    return f"""
        @lds{number} = internal addrspace(3) global [{shared_bytes} x i8] poison
        define amdgpu_kernel void @k{number}()
            "amdgpu-flat-work-group-size"="{threads},{threads}" {{
          call void asm sideeffect "", "~{{{register}}}"()
          {store if shared_bytes else ""}
          ret void
        }}
    """


def compare_with_llc(processor, features, kernels):
    ir = "".join(amd_kernel(number, *kernel) for number, kernel in enumerate(kernels))
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}", f"-mattr={features}"]
    assembly = run([llvm_tool("llc"), *target], stdin=ir).stdout
    expected = map(int, re.findall(r"; Occupancy: (\d+)", assembly))
    # Without LLVM's number, and the padding that enforces it, only the table is left.
    assembly = re.sub(r"; Occupancy: \d+", "; Occupancy: occupancy()", assembly)
    padded = r"(; NumVgprs: (\d+).*?NumVGPRsForWavesPerEU:) \d+"
    assembly = re.sub(padded, r"\1 \2", assembly, flags=re.DOTALL)
    for number, (kernel, waves) in enumerate(zip(kernels, expected, strict=True)):
        # Of several kernels, the last by name is the one that is read.
        code = MachineCode(assembly.replace(f"\tk{number},", "\tz,"))
        ours = read_figures(processor, code).occupancy
        assert math.ceil(ours) == waves, (processor, kernel)


# One of each row, and of each mode.
AMD_ROWS = [
    *((name, "") for name in ["gfx700", "gfx803", "gfx908", "gfx90a", "gfx942"]),
    *((name, "") for name in ["gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1250"]),
    *((name, "+wavefrontsize64") for name in ["gfx1010", "gfx1030", "gfx1200"]),
    ("gfx1030", "+cumode"),
    ("gfx1100", "+cumode,+wavefrontsize64"),
]


@pytest.mark.parametrize(("processor", "features"), AMD_ROWS)
def test_amd_occupancy_is_that_of_llc(processor, features):
    # LLVM 22 knows no LDS granule, so the size is a multiple of each. Nor does it round
    # its register limit to whole blocks, so the blocks are single waves for that.
    kernels = [
        (32, "v0", 0),
        (32, "v48", 0),
        (32, "v99", 0),
        (32, "v168", 0),
        (32, "s84", 0),
        (128, "v0", 0),
        (64, "v0", 0),
        (448, "v0", 0),
        (256, "v0", 20480),
    ]
    compare_with_llc(processor, features, kernels)


def test_every_amd_processor_of_llvm_is_in_the_row_with_its_registers():
    for processor in llc_processors("amdgcn"):
        if re.match("gfx[^6]", processor):
            compare_with_llc(processor, "", [(32, "v80", 0)])
