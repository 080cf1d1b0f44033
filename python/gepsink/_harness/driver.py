"""The calls of NVIDIA's driver and of AMD's HIP run time that the harness makes.

The two take the same arguments, under different names. All work is queued in the
default stream of the first GPU, and is freed when the process ends.
"""

import ctypes
import re
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from importlib.util import find_spec
from pathlib import Path

NOT_READY = 600
# Without it, each of HIP's events writes the caches back.
NO_SYSTEM_FENCE = 0x20000000
# Attributes of a function.
STATIC_SHARED_BYTES, SCRATCH_BYTES, REGISTERS, MAX_DYNAMIC_SHARED_BYTES = 1, 3, 4, 8
# Attributes of one of NVIDIA's devices.
MAJOR, MINOR, RESERVED_SHARED_BYTES = 75, 76, 111
HIP_NAMES = {
    "cuGetErrorName": "hipDrvGetErrorName",
    "cuCtxSynchronize": "hipDeviceSynchronize",
    "cuMemAlloc_v2": "hipMalloc",
    "cuEventCreate": "hipEventCreateWithFlags",
    "cuLaunchKernel": "hipModuleLaunchKernel",
}


class DriverError(RuntimeError):
    pass


def libraries() -> list[str]:
    """PyTorch for ROCm brings a run time of its own."""
    torch = find_spec("torch")
    folders = [Path(torch.origin).with_name("lib")] if torch and torch.origin else []
    folders.append(Path("/opt/rocm/lib"))
    hip = "libamdhip64.so"
    return ["libcuda.so.1", hip, *(str(folder / hip) for folder in folders)]


def open_gpu() -> "Driver":
    causes = []
    for name in libraries():
        try:
            return Driver(ctypes.CDLL(name), is_hip="hip" in Path(name).name)
        except (OSError, DriverError) as error:
            causes.append(str(error))
    raise DriverError("; ".join(causes))


class Driver:
    def __init__(self, library: ctypes.CDLL, is_hip: bool) -> None:
        self.library, self.is_hip = library, is_hip
        self.device = c_int()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(self.device), 0)
        if not is_hip:
            context = c_void_p()
            self.call("cuDevicePrimaryCtxRetain", byref(context), self.device)
            self.call("cuCtxSetCurrent", context)

    def status(self, name: str, *arguments: object) -> int:
        if self.is_hip and name.startswith("cu"):
            name = HIP_NAMES.get(name, f"hip{name[2:].removesuffix('_v2')}")
        return int(getattr(self.library, name)(*arguments))

    def call(self, name: str, *arguments: object) -> None:
        """An `int` goes as C's, so wider values and pointers need their ctypes."""
        if status := self.status(name, *arguments):
            text = c_char_p()
            self.status("cuGetErrorName", status, byref(text))
            cause = text.value.decode() if text.value else f"error {status}"
            raise DriverError(f"{name[2:].removesuffix('_v2')} failed: {cause}")

    def device_attribute(self, attribute: int) -> int:
        value = c_int()
        self.call("cuDeviceGetAttribute", byref(value), attribute, self.device)
        return value.value

    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", text, len(text), self.device)
        return text.value.decode()

    def processor(self) -> str:
        if not self.is_hip:
            return f"sm_{self.device_attribute(MAJOR)}{self.device_attribute(MINOR)}"
        # Only this struct has it, as the one text of its kind.
        properties = ctypes.create_string_buffer(1 << 14)
        self.call("hipGetDevicePropertiesR0600", properties, self.device)
        return str(re.findall(rb"gfx[0-9a-f]+", properties.raw)[-1], "ascii")

    def allocate(self, size: int) -> int:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address.value

    def write(self, address: int, data: bytes) -> None:
        self.call("cuMemcpyHtoD_v2", c_uint64(address), data, c_size_t(len(data)))

    def read(self, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, c_uint64(address), c_size_t(size))
        return data.raw

    def copy(self, target: int, source: int, size: int) -> None:
        places = c_uint64(target), c_uint64(source)
        self.call("cuMemcpyDtoDAsync_v2", *places, c_size_t(size), None)

    def set_bytes(self, address: int, byte: int, size: int) -> None:
        self.call("cuMemsetD8Async", c_uint64(address), byte, c_size_t(size), None)

    def load(self, binary: bytes) -> c_void_p:
        module = c_void_p()
        self.call("cuModuleLoadData", byref(module), binary)
        return module

    def variable(self, module: c_void_p, symbol: str) -> int:
        address, size = c_uint64(), c_size_t()
        results = byref(address), byref(size)
        self.call("cuModuleGetGlobal_v2", *results, module, symbol.encode())
        return address.value

    def function(self, module: c_void_p, symbol: str, shared_bytes: int) -> c_void_p:
        function = c_void_p()
        self.call("cuModuleGetFunction", byref(function), module, symbol.encode())
        if shared_bytes and not self.is_hip:
            limit = MAX_DYNAMIC_SHARED_BYTES
            self.call("cuFuncSetAttribute", function, limit, shared_bytes)
        return function

    def attribute(self, function: c_void_p, attribute: int) -> int:
        value = c_int()
        self.call("cuFuncGetAttribute", byref(value), attribute, function)
        return value.value

    def dynamic_shared_start(self, function: c_void_p) -> int:
        reserved = 0 if self.is_hip else self.device_attribute(RESERVED_SHARED_BYTES)
        return reserved + self.attribute(function, STATIC_SHARED_BYTES)

    def launch(
        self,
        function: c_void_p,
        sizes: Sequence[int],
        shared_bytes: int,
        arguments: "ctypes.Array[c_char_p]",
    ) -> None:
        """The sizes are the grid's and the block's."""
        self.call(
            "cuLaunchKernel", function, *sizes, shared_bytes, None, arguments, None
        )

    def event(self) -> c_void_p:
        event = c_void_p()
        self.call("cuEventCreate", byref(event), NO_SYSTEM_FENCE * self.is_hip)
        return event

    def record(self, event: c_void_p) -> None:
        self.call("cuEventRecord", event, None)

    def is_pending(self, event: c_void_p) -> bool:
        return self.status("cuEventQuery", event) == NOT_READY

    def wait(self) -> None:
        self.call("cuCtxSynchronize")

    def milliseconds(self, start: c_void_p, end: c_void_p) -> float:
        time = c_float()
        self.call("cuEventElapsedTime", byref(time), start, end)
        return round(time.value, 6)
