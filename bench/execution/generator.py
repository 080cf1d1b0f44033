"""Generated kernels of five kinds, which take turns by their seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from execution import edges, halos, lanes, libraries, ordinary
from execution.dialect import LANGUAGE_OPTIONS
from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.evidence import Case, Evidence, gather
from gepsink._execute.launch import Launch
from gepsink._execute.signature import read_signature
from gepsink._kernels.ir import AMDGPU, read_target
from tools.pinned import TOOLS
from tools.toolchain import ToolError, llvm_tool, run


@dataclass(frozen=True)
class Source:
    """HIP or CUDA. Its launch is stretched into wild ones, and the defined count."""

    source: Callable[[int, str], str]  # from a seed and a processor
    launch: Launch

    def module(self, seed: int, processor: str = AMDGPU) -> str:
        options = [
            *LANGUAGE_OPTIONS[processor],
            f"--offload-arch={processor}",
            "-O3",
            "-S",
        ]
        options += ["-nogpuinc", "-nogpulib", "--cuda-device-only", "-cuid=gepsink"]
        command = [str(llvm_tool("clang")), *options, "-emit-llvm", "-o", "-", "-"]
        return run(command, stdin=self.source(seed, processor)).stdout

    def evidence(self, seed: int, ir: str) -> Evidence:
        evidence = gather(TOOLS, ir, self.launch)
        if evidence.doubt:
            raise ToolError(f"the generator is at fault: {evidence.doubt}")
        return evidence


@dataclass(frozen=True)
class Ir:
    """It is defined on its launches, but aims at faults that stock may have too.

    So the right output is that of a twin, in which the back end can see nothing of
    the operands that matter. Where stock is wrong, a plan may also write what it does.
    """

    generate: Callable[[int, str, bool], str]  # the last says whether it is the twin
    launches: Sequence[Launch]

    def source(self, seed: int, processor: str = AMDGPU) -> str:
        return self.generate(seed, processor, False)

    module = source

    def run(self, ir: str) -> list[machine.Outcome]:
        code = compile_kernel(TOOLS, ir)
        with machine.start(code, read_signature(ir)) as loaded:
            return [loaded.run(launch) for launch in self.launches]

    def evidence(self, seed: int, ir: str) -> Evidence:
        twin = self.generate(seed, read_target(ir).name, True)
        rights, cases = self.run(twin), []
        for launch, right, stock in zip(
            self.launches, rights, self.run(ir), strict=True
        ):
            if fault := right.fault or ", ".join(right.hazards):
                raise ToolError(f"the generator is at fault: {fault}")
            wrong = stock.outputs if stock.outputs != right.outputs else None
            cases.append(Case("a launch of its own", launch, right, wrong))
        return Evidence(cases)


LANES = Source(lanes.source, lanes.LAUNCH)
ORDINARY = Source(ordinary.source, ordinary.LAUNCH)
LIBRARIES = Source(libraries.source, libraries.LAUNCH)
EDGES, HALOS = Ir(edges.module, edges.LAUNCHES), Ir(halos.module, halos.LAUNCHES)
KINDS = (LANES, EDGES, HALOS, ORDINARY, EDGES, HALOS, EDGES, LIBRARIES)


def kind(seed: int) -> Source | Ir:
    return KINDS[seed % len(KINDS)]


def module(seed: int, processor: str = AMDGPU) -> str:
    return kind(seed).module(seed, processor)
