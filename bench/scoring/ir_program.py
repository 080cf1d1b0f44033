"""Build a kernel from its file of IR, by opt and llc, where it has no source."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpus.binaries import Built, build_together
from corpus.program import Planned, Stock, Variant
from gepsink._execute.code_object import compile_kernel
from gepsink._kernels.ir import kernel_symbols, read_target
from tools import packages
from tools.measure import llvm_identity
from tools.pinned import TOOLS
from tools.toolchain import ToolError, llvm_tool, run


def planned_ir(module: str, planned: Planned) -> str:
    opt = [str(llvm_tool("opt")), "-S", *read_target(module).options]
    opt += [f"-load-pass-plugin={planned.plugin}", "-passes=gepsink,verify"]
    variables = {"GEPSINK_OPTIONS": ";".join(planned.parameters)}
    return run(opt, stdin=module, env=TOOLS.environment() | variables).stdout


@dataclass(frozen=True)
class IrProgram:
    module: str

    def ir(self, target: str) -> str:
        return self.module

    def inputs(self, target: str) -> Sequence[str]:
        return [llvm_identity(), packages.TRITON, self.module]

    def binary(self, target: str, variant: Variant) -> bytes:
        module, machine = self.module, read_target(self.module)
        if isinstance(variant, Planned):
            module = planned_ir(module, variant)
        elif variant != Stock():
            raise ValueError(f"{variant} needs the kernel's source")
        return compile_kernel(TOOLS, module, machine).data


def build_ir(module: str, variant: Variant) -> Built:
    target = read_target(module).name
    if len(kernel_symbols(module)) != 1:
        raise ToolError("expected exactly one kernel")
    return build_together(IrProgram(module), target, variant, [module])[0]
