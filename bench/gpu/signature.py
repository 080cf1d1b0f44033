"""Check a launch against the kernel's PTX, since the driver checks no argument."""

import math
import re

import numpy as np

from arguments import Argument, Launch, Struct
from buffers import WIDTHS, Buffer
from tools.toolchain import ToolError

ENTRY = re.compile(r"\.entry (\w+)\((.*?)\)(.*?)\{", re.DOTALL)
SCALAR_TYPES = {np.int32: "u32", np.uint64: "u64", np.float32: "f32", np.float64: "f64"}
VARIABLE = re.compile(r"^\.visible \.const .*\.b8 (\w+)\[(\d+)\];", re.MULTILINE)


def fits(argument: Argument, parameter: str) -> bool:
    if isinstance(argument, Struct):
        return parameter.endswith(f"[{argument.size}]") and " .b8 " in parameter
    kind, is_pointer = parameter.split()[1].removeprefix("."), ".ptr" in parameter
    if isinstance(argument, Buffer):
        return is_pointer
    is_null = not is_pointer or bool(argument == 0)
    return kind == SCALAR_TYPES[type(argument)] and is_null


def checked_symbol(launch: Launch, ptx: str) -> str:
    """Return the kernel's symbol, if its parameters, constants and block size fit."""
    [(symbol, text, directives)] = ENTRY.findall(ptx)
    parameters = [parameter.strip() for parameter in text.split(",")]
    if len(parameters) != len(launch.arguments):
        raise ToolError(
            f"{len(launch.arguments)} arguments for {len(parameters)} parameters"
        )
    for (name, argument), parameter in zip(
        launch.arguments.items(), parameters, strict=True
    ):
        if not fits(argument, parameter):
            raise ToolError(f"{name} does not fit {parameter}")
    variables = {name: int(size) for name, size in VARIABLE.findall(ptx)}
    for name, numbers in launch.constants.items():
        if variables.get(name) != (size := numbers.count * WIDTHS[numbers.element]):
            raise ToolError(f"the kernel has no constant {name} of {size} bytes")
    for directive, sizes in re.findall(r"\.(reqntid|maxntid) ([\d, ]+)", directives):
        bound = (*map(int, sizes.split(",")), 1, 1)[:3]
        is_within = math.prod(launch.block) <= math.prod(bound)
        if not (launch.block == bound if directive == "reqntid" else is_within):
            raise ToolError(f"the block {launch.block} breaks .{directive} {sizes}")
    return str(symbol)
