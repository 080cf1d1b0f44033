"""Check a launch against a kernel's assembly, since no driver checks an argument."""

import math
import re
from dataclasses import dataclass

from launches.contents import is_float, width
from launches.description import Argument, Launch, Scalar, Shared, Struct

PTX_ENTRY = re.compile(r"\.entry (\w+)\((.*?)\)(.*?)\{", re.DOTALL)
PTX_PARAMETER = re.compile(r"\.([bfsu])(\d+) (.*?)\w+(?:\[(\d+)\])?$")
PTX_CONSTANT = re.compile(r"(?m)^\.visible \.const .*\.b8 (\w+)\[(\d+)\];")
AMDGPU_ARGUMENT = re.compile(r"\.size: +(\d+)\n(?:.*\n)??.*\.value_kind: +(\w+)")
AMDGPU_KINDS = {"global_buffer": "pointer", "dynamic_shared_pointer": "shared pointer"}


@dataclass(frozen=True)
class Signature:
    symbol: str
    # Each one's kind and size. The kind is "value" where the assembly says no more.
    parameters: list[tuple[str, int]]
    constants: dict[str, int]
    most_threads: int
    required_block: tuple[int, ...] | None


def ptx_parameter(text: str) -> tuple[str, int]:
    [(letter, bits, attributes, count)] = PTX_PARAMETER.findall(text.strip())
    if ".ptr" in attributes:
        return ("shared pointer" if ".shared" in attributes else "pointer"), 8
    kind = "value" if letter == "b" else "float" if letter == "f" else "integer"
    return kind, int(bits) // 8 * int(count or 1)


def read_ptx(ptx: str) -> Signature:
    [(symbol, parameters, directives)] = PTX_ENTRY.findall(ptx)
    bounds = {
        name: (*map(int, sizes.split(",")), 1, 1)[:3]
        for name, sizes in re.findall(r"\.(reqntid|maxntid) ([\d, ]+)", directives)
    }
    return Signature(
        symbol,
        [ptx_parameter(each) for each in parameters.split(",") if each.strip()],
        {name: int(size) for name, size in PTX_CONSTANT.findall(ptx)},
        math.prod(bounds.get("maxntid", [1024])),
        bounds.get("reqntid"),
    )


def read_amdgpu(assembly: str) -> Signature:
    [symbol] = re.findall(r"\.amdhsa_kernel (\S+)", assembly)
    [threads] = re.findall(r"\.max_flat_workgroup_size: +(\d+)", assembly)
    required = re.search(r"\.reqd_workgroup_size:" + r"\s+- (\d+)" * 3, assembly)
    return Signature(
        symbol,
        [
            (AMDGPU_KINDS.get(kind, "value"), int(size))
            for size, kind in AMDGPU_ARGUMENT.findall(assembly)
            if not kind.startswith("hidden")
        ],
        {n: int(size) for n, size in re.findall(r"\.size\t(\w+), (\d+)\n", assembly)},
        int(threads),
        required and tuple(map(int, required.groups())),
    )


def fits(argument: Argument, kind: str, size: int) -> bool:
    if isinstance(argument, Shared):
        return kind == "shared pointer"
    if isinstance(argument, Struct):
        return (kind, size) == ("value", argument.size)
    if isinstance(argument, Scalar):
        kinds = ["value", "float" if is_float(argument.element) else "integer"]
        kinds += ["pointer"] * (argument.value == 0)
        return kind in kinds and size == width(argument.element)
    return kind == "pointer"


def checked_symbol(launch: Launch, assembly: str) -> str:
    """Return the kernel's symbol, or raise a ValueError that says what does not fit."""
    read = read_amdgpu if ".amdhsa_kernel " in assembly else read_ptx
    kernel = read(assembly)
    given, wanted = len(launch.arguments), len(kernel.parameters)
    if given != wanted:
        raise ValueError(f"{given} arguments for {wanted} parameters")
    pairs = zip(launch.arguments.items(), kernel.parameters, strict=True)
    for (name, argument), (kind, size) in pairs:
        if not fits(argument, kind, size):
            raise ValueError(f"{name} does not fit the kernel's {kind} of {size} bytes")
    for name, constant in launch.constants.items():
        if kernel.constants.get(name) != constant.size:
            raise ValueError(
                f"the kernel has no constant {name} of {constant.size} bytes"
            )
    if math.prod(launch.block) > kernel.most_threads:
        raise ValueError(
            f"the block {launch.block} has over {kernel.most_threads} threads"
        )
    if kernel.required_block not in (None, launch.block):
        raise ValueError(f"the block {launch.block} is not {kernel.required_block}")
    return kernel.symbol
