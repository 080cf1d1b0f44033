"""A CuPy that runs NVPTX IR on the CPU, one thread after another.

A cubin is a file of IR, for a kernel without barriers or shared memory. Every other
launch takes its threads in reverse, so that a race shows.
"""

import ctypes
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import mock_cupy
from mock_cupy import Array, Sizes
from tools.toolchain import llvm_tool, run

REGISTERS = [
    f"{r}.{axis}" for r in ("tid", "ctaid", "ntid", "nctaid") for axis in "xyz"
]
DRIVER = """
int registers[12];
void thread(void **arguments);
void launch(void **arguments, int backwards) {
  int *sizes = registers + 6;
  for (int i = 0; i < 6; i++) registers[i] = backwards ? sizes[i] - 1 : 0;
  for (int i = 0; i < 6;) {
    thread(arguments);
    for (i = 0; i < 6; i++) {
      registers[i] += backwards ? -1 : 1;
      if (registers[i] >= 0 && registers[i] < sizes[i]) break;
      registers[i] = backwards ? sizes[i] - 1 : 0;
    }
  }
}
"""


def thread_function(ir: str) -> str:
    """It calls the kernel with what an array of pointers points to."""
    [(symbol, text)] = re.findall(r"ptx_kernel void (@\w+)\((.*%\d+)\)", ir)
    lines, passed = ["define void @thread(ptr %all) {"], []
    for n, parameter in enumerate(text.split(", ")):
        kind = parameter.split()[0]
        lines += [f"%slot{n} = getelementptr ptr, ptr %all, i32 {n}"]
        lines += [f"%at{n} = load ptr, ptr %slot{n}"]
        if by_value := re.search(r"byval\(.*?\)", parameter):
            passed.append(f"ptr {by_value[0]} align 8 %at{n}")
        else:
            lines.append(f"%value{n} = load {kind}, ptr %at{n}")
            passed.append(f"{kind} %value{n}")
    return "\n".join([*lines, f"call void {symbol}({', '.join(passed)})", "ret void }"])


def for_the_host(ir: str) -> str:
    ir = re.sub(r"(?m)^(target |@llvm\.compiler\.used|declare .*\.sreg\.).*", "", ir)
    ir = re.sub(r' addrspace\([14]\)| "target-(cpu|features)"="[^"]*"', "", ir)
    ir = re.sub(r"addrspacecast \(ptr (@\w+) to ptr\)", r"\1", ir)
    ir = re.sub(
        r"= (?:tail )?call .*@llvm\.nvvm\.read\.ptx\.sreg\.([\w.]+)\(.*",
        lambda call: (
            "= load i32, ptr getelementptr (i32, ptr @registers, "
            f"i32 {REGISTERS.index(call[1])})"
        ),
        ir,
    )
    ir += f"@registers = external global [12 x i32]\n{thread_function(ir)}"
    ir = ir.replace("externally_initialized constant", "global")
    ir = ir.replace("addrspacecast", "bitcast").replace("ptx_kernel", "")
    return ir.replace("dso_local", "")


class Module:
    def __init__(self, file: Path) -> None:
        host, library = file.with_suffix(".host.ll"), file.with_suffix(".so")
        host.write_text(for_the_host(file.read_text()))
        options = ["-O1", "-w", "-shared", "-fPIC", "-o", library]
        run([llvm_tool("clang"), *options, host, "-xc", "-", "-lm"], stdin=DRIVER)
        self.library, self.is_backwards = ctypes.CDLL(str(library)), True

    def get_function(self, symbol: str) -> Any:
        return self.launch

    def get_global(self, name: str) -> int:
        return ctypes.addressof(ctypes.c_char.in_dll(self.library, name))

    def launch(self, grid: Sizes, block: Sizes, args: Any, *, shared_mem: int) -> None:
        (ctypes.c_int * 12).in_dll(self.library, "registers")[6:] = [*block, *grid]
        values = [np.array(a.data.ptr if isinstance(a, Array) else a) for a in args]
        assert all(value.size == 1 for value in values), "CuPy takes no other array"
        pointers = (ctypes.c_void_p * len(values))(*(v.ctypes.data for v in values))
        self.is_backwards = not self.is_backwards
        self.library.launch(pointers, self.is_backwards)


class CuPy(mock_cupy.CuPy):
    def RawModule(self, *, path: str) -> Module:
        return Module(Path(path))

    def ndarray(self, shape: tuple[int], dtype: Any, address: int) -> SimpleNamespace:
        assert dtype == np.uint8
        return SimpleNamespace(
            set=lambda data: ctypes.memmove(address, data.ctypes.data, *shape)
        )
