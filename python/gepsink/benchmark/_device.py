"""A kernel's tensors on the GPU. PyTorch's `cuda` stands for AMD's GPUs too."""

from typing import Any

import torch

from gepsink._harness.outputs import Input, Output, Run
from gepsink.benchmark._launches import Buffer, Launch

DEVICE = "cuda"


def gpu_name() -> str | None:
    return str(torch.cuda.get_device_name()) if torch.cuda.is_available() else None


def bits(tensor: Any) -> Any:
    return tensor.flatten().view(
        {2: torch.int16, 4: torch.int32}[tensor.element_size()]
    )


class Workload:
    """Every variant gets the same seeded inputs at the same addresses."""

    def __init__(self, launch: Launch) -> None:
        self.grid = launch.grid
        buffers = {n: b for n, b in launch.arguments.items() if isinstance(b, Buffer)}
        self.outputs = [name for name, buffer in buffers.items() if buffer.is_output]
        torch.manual_seed(0)
        self.initial = {
            name: torch.randn(b.shape, dtype=getattr(torch, b.dtype), device=DEVICE)
            for name, b in buffers.items()
        }
        for name in self.outputs:
            self.initial[name].fill_(float("nan"))
        self.tensors = {name: tensor.clone() for name, tensor in self.initial.items()}
        # A CompiledKernel takes every argument, even those that were compiled in.
        self.arguments = list({**launch.arguments, **self.tensors}.values())

    def run_afresh(self, kernel: Any) -> Run:
        for name, tensor in self.tensors.items():
            tensor.copy_(self.initial[name])
        kernel[self.grid](*self.arguments)
        torch.cuda.synchronize()
        inputs, outputs = {}, {}
        for name, tensor in self.tensors.items():
            copy = tensor.flatten().clone()
            if name in self.outputs:
                outputs[name] = Output(copy, bits(copy))
            else:
                inputs[name] = Input(bits(self.initial[name]), bits(copy))
        return Run(inputs, outputs)

    def milliseconds(self, kernel: Any, count: int) -> float:
        run = kernel[self.grid]
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # While this one runs the next is queued, so the GPU never waits for Python.
        run(*self.arguments)
        start.record()
        for _ in range(count):
            run(*self.arguments)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / count
