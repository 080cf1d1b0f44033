"""gepsink in another compiler: tinygrad 0.14, which compiles for gfx942 with no GPU.

export DEV=NULL:AMDLLVM:gfx942 LLVM_PATH=/usr/lib/llvm-22/lib/libLLVM.so
python tinygrad_gfx942.py
"""

import ctypes
from typing import Any

from tinygrad import Tensor
from tinygrad.runtime.autogen import llvm
from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler

import gepsink

start, emit = AMDLLVMCompiler.__init__, AMDLLVMCompiler.compile


def optimize(compiler: Any, source: str) -> str:
    text, module = source.encode(), llvm.LLVMModuleRef()
    buffer = llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(text, len(text), b"kernel")
    llvm.LLVMParseIRInContext(compiler.context, buffer, ctypes.pointer(module), None)
    llvm.LLVMRunPasses(module, b"default<O2>", compiler.target_machine, compiler.pbo)
    return ctypes.string_at(llvm.LLVMPrintModuleToString(module)).decode()


def start_with_gepsink(compiler: Any, processor: str) -> None:
    start(compiler, processor)
    # A plan goes straight to the back end, and is cached apart from stock.
    compiler.passes = b"verify"
    compiler.cachekey = f"gepsink_{processor}_{gepsink.__version__.replace('.', '_')}"


def compile_with_gepsink(compiler: Any, source: str) -> Any:
    planned = gepsink.plan_ir(optimize(compiler, source), compiler.arch)
    print(planned.report)
    return emit(compiler, planned)


AMDLLVMCompiler.__init__ = start_with_gepsink
AMDLLVMCompiler.compile = compile_with_gepsink

if __name__ == "__main__":
    images, filters = Tensor.empty(8, 3, 224, 224), Tensor.empty(64, 3, 3, 3)
    images.conv2d(filters, padding=1).relu().realize()
