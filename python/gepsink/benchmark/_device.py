"""A kernel's tensors on the GPU. PyTorch's `cuda` stands for AMD's GPUs too."""

from typing import Any

import torch

from gepsink.benchmark._launches import Buffer, Launch

DEVICE = "cuda"
# A copy of every tensor, inputs included, by its parameter's name.
State = dict[str, Any]


def gpu_name() -> str | None:
    return str(torch.cuda.get_device_name()) if torch.cuda.is_available() else None


def bits(tensor: Any) -> Any:
    return tensor.view({2: torch.int16, 4: torch.int32}[tensor.element_size()])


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

    def run_afresh(self, kernel: Any) -> State:
        for name, tensor in self.tensors.items():
            tensor.copy_(self.initial[name])
        kernel[self.grid](*self.arguments)
        torch.cuda.synchronize()
        return {name: tensor.clone() for name, tensor in self.tensors.items()}

    def useless_output(self, state: State) -> str | None:
        """Unwritten, NaN or constant outputs would agree whatever a plan did."""
        for name in self.outputs:
            values = state[name]
            if count := int((~values.isfinite()).sum()):
                return f"{count} values of {name} are unwritten or not finite"
            if values.min() == values.max():
                return f"every value of {name} is {float(values.min())}"
        return None

    def difference(self, stock: State, state: State) -> str | None:
        for name in stock:
            if count := int((bits(stock[name]) != bits(state[name])).sum()):
                return f"{count} values of {name} differ from stock's"
        return None

    def milliseconds(self, kernel: Any, count: int) -> float:
        """The time of one launch, out of `count` in a row."""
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
