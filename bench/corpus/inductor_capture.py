"""Print, as JSON, the kernels that torch.compile launches in a network's training step.

It runs in a Python that has PyTorch for the CPU, Triton and transformers, with
inductor_gpu.cpp loaded. PyTorch is told that it has a GPU, and the tensors are fake:
they have a device, a type and sizes, but no data. So Inductor writes what it would for
that GPU, and nothing is computed.

    inductor_capture.py TARGET NETWORK_AS_JSON
"""

import json
import sys
from types import SimpleNamespace
from typing import Any

import torch

TARGET = sys.argv[1]
# Inductor reads these while it is imported.
if TARGET == "gfx942":
    torch.version.hip = "7.0"
else:
    torch.version.cuda = "12.8"

GPU = {
    "gfx942": SimpleNamespace(
        name="AMD Instinct MI300X",
        gcnArchName="gfx942",
        major=9,
        minor=4,
        multi_processor_count=304,
        warp_size=64,
        regs_per_multiprocessor=131072,
        max_threads_per_multi_processor=2048,
        total_memory=192 << 30,
    ),
    "sm_90": SimpleNamespace(
        name="NVIDIA H100",
        major=9,
        minor=0,
        multi_processor_count=132,
        warp_size=32,
        regs_per_multiprocessor=65536,
        max_threads_per_multi_processor=2048,
        total_memory=80 << 30,
    ),
}[TARGET]


def pretend_gpu() -> None:
    import triton
    from torch._dynamo.device_interface import CudaInterface
    from torch._inductor.runtime import triton_helpers
    from triton.backends.compiler import GPUTarget

    torch.cuda.get_device_properties = lambda *_: GPU
    torch.cuda.get_device_capability = lambda *_: (GPU.major, GPU.minor)
    torch.cuda.is_available = lambda: True
    torch.cuda.get_rng_state = lambda: torch.zeros(1)
    torch.cuda.set_rng_state = lambda _: None
    torch.cuda.current_device = lambda: 0
    torch.cuda._lazy_init = lambda: None
    torch.cuda.set_device = lambda _: None
    torch.cuda._exchange_device = lambda _: 0
    torch.cuda._maybe_exchange_device = lambda _: 0
    torch._C._cuda_getCurrentRawStream = lambda _: 0
    CudaInterface.is_available = staticmethod(lambda: True)
    CudaInterface.get_device_properties = staticmethod(lambda *_: GPU)
    CudaInterface.Worker.get_device_properties = staticmethod(lambda *_: GPU)
    CudaInterface.raise_if_triton_unavailable = staticmethod(lambda *_: None)
    triton_helpers.set_driver_to_gpu = lambda: None
    back_end = ("hip", TARGET) if torch.version.hip else ("cuda", 90)
    target = GPUTarget(*back_end, GPU.warp_size)
    triton.runtime.driver.set_active(SimpleNamespace(get_current_target=lambda: target))


def avoid_real_tensors(fake: Any) -> None:
    """Those on the CPU stay real, so a kernel's scalar arguments are too."""
    from torch._inductor.fx_passes.joint_graph import UniformValueConstantFolder
    from torch._subclasses import fake_tensor
    from torch.utils._python_dispatch import TorchDispatchMode

    class OnCpu(TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(self, op: Any, _: Any, args: Any, kwargs: Any) -> Any:
            device = {"device": torch.device("cpu")} if "device" in kwargs else {}
            return op(*args, **kwargs | device)

    fold = UniformValueConstantFolder.run

    def fold_on_cpu(folder: Any) -> Any:
        with OnCpu():
            return fold(folder)

    def allocate(sizes: Any, strides: Any, dtype: Any) -> Any:
        with fake:
            return torch.empty_strided(sizes, strides, dtype=dtype, device="cuda")

    def view(tensor: Any, sizes: Any, strides: Any, offset: int = 0) -> Any:
        return tensor.as_strided(sizes, strides, tensor.storage_offset() + offset)

    fake_tensor.FakeTensorMode.avoid_device_init = True
    fake_tensor.init_gpu_context = lambda _: None
    UniformValueConstantFolder.run = fold_on_cpu
    torch._C._dynamo.guards._empty_strided_cuda = allocate
    torch._C._dynamo.guards._reinterpret_tensor = view


def describe_argument(value: Any) -> Any:
    """A tensor becomes the bytes from its first element to the end of its storage."""
    if not torch.is_tensor(value):
        return value
    before = value.storage_offset() * value.element_size()
    return {"bytes": value.untyped_storage().nbytes() - before}


def describe(name: str, source: str, arguments: list[Any]) -> dict[str, Any]:
    """What Inductor gives Triton, with the first of the configs that it would time."""
    from torch._inductor.codecache import PyCodeCache
    from torch._inductor.runtime.triton_heuristics import GridExpr

    tuner = getattr(PyCodeCache.load(source), name)
    config = tuner.configs[0]
    meta = tuner._create_compile_meta(config)
    names = [it for it, kind in meta["signature"].items() if kind != "constexpr"]
    values = dict(zip(tuner.fn.arg_names, arguments, strict=False))
    return {
        "function": name,
        "source": source,
        "signature": meta["signature"],
        "constants": meta["constants"],
        "attributes": [[key[0], value] for key, value in meta["configs"][0].items()],
        "options": tuner._create_compile_options(config, meta),
        "grid": GridExpr.from_meta(tuner.inductor_meta, config).eval_slow(values),
        "arguments": {it: values[it] for it in names},
    }


def record_launches(launches: list[tuple[str, str, list[Any]]]) -> None:
    from torch._inductor import config
    from torch._inductor.async_compile import AsyncCompile

    def stand_in(_: Any, name: str, source: str, *rest: Any, **named: Any) -> Any:
        def run(*arguments: Any, stream: int) -> None:
            launches.append((name, source, list(map(describe_argument, arguments))))

        return SimpleNamespace(run=run)

    config.compile_threads, config.force_disable_caches = 1, True
    # Inductor decides on padding by timing matrix products.
    config.shape_padding = False
    AsyncCompile.triton = stand_in


def main() -> None:
    pretend_gpu()
    fake = torch._subclasses.FakeTensorMode(allow_non_fake_inputs=True)
    avoid_real_tensors(fake)
    launches: list[tuple[str, str, list[Any]]] = []
    record_launches(launches)

    import transformers

    network = json.loads(sys.argv[2])
    kind = getattr(transformers, network["model"])
    options = {"use_cache": False, "attn_implementation": "eager", **network["options"]}
    with torch.device("meta"):
        model = kind(kind.config_class(**options)).to(torch.bfloat16)
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    with fake:
        model._apply(lambda it: torch.empty(it.shape, dtype=it.dtype, device="cuda"))
        is_text = kind.main_input_name == "input_ids"
        dtype = torch.int64 if is_text else torch.bfloat16
        inputs = {
            name: torch.empty(network["batch"], dtype=dtype, device="cuda")
            for name in [kind.main_input_name, *["labels"] * is_text]
        }
    result = torch.compile(lambda given: model(**given)[0], dynamic=True)(inputs)
    forward = len(launches)
    result.backward(torch.empty_like(result))
    steps = {"forward": launches[:forward], "backward": launches[forward:]}
    described = {step: [describe(*it) for it in each] for step, each in steps.items()}
    print(json.dumps(described))


if __name__ == "__main__":
    main()
