"""CuPy's N-dimensional image filters, interpolation and strided arithmetic."""

import re
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from corpus.builder import Unit
from corpus.science.frontend import cuda
from tools import packages


@dataclass(frozen=True)
class Elementwise:
    """A stand-in for cupy.ElementwiseKernel, which needs a GPU."""

    inputs: str
    outputs: str
    operation: str
    name: str = ""
    preamble: str = ""
    reduce_dims: bool = False
    options: tuple[str, ...] = ()

    def source(self, name: str, ndim: int, traits: str) -> str:
        """Wrap the operation in CuPy's loop. The traits are i64, f64 and strided."""
        name = "_".join([name, f"{ndim}d", *traits.split()])
        layout = f"{int('strided' not in traits)}, {int('i64' not in traits)}"
        parameters, elements = [], []
        for declaration in f"{self.inputs}, {self.outputs}".split(", "):
            *raw, element, variable = declaration.split()
            array = variable if raw else f"_raw_{variable}"
            parameters.append(f"CArray<{element}, {ndim}, {layout}> {array}")
            if not raw:
                elements.append(f"{element} &{variable} = {array}[_ind.get()];")
        parameters.append(f"CIndexer<{ndim}, {int('i64' not in traits)}> _ind")
        return f"""namespace {name}_scope {{
            typedef {"double" if "f64" in traits else "float"} X, Y, W, S;
            {re.sub("#include.*|.*float16.*", "", self.preamble)}
            extern "C" __global__ void {name}({", ".join(parameters)}) {{
              #pragma unroll 1
              CUPY_FOR(i, _ind.size()) {{
                _ind.set(i);
                {" ".join(elements)}
                {self.operation};
              }}
            }}}}
        """


def generators(root: Path) -> mock.Mock:
    """Load the code generators of cupyx.scipy.ndimage over a stand-in for CuPy."""
    cupy, ndimage = mock.MagicMock(ElementwiseKernel=Elementwise), mock.Mock()
    cupy.memoize = cupy._util.memoize = lambda **_: lambda function: function
    cupy._core._scalar.get_typename = str
    stand_ins = "numpy cupy cupy._core cupy._core.internal cupy_backends.cuda.api"
    modules = dict.fromkeys(stand_ins.split(), cupy) | {"cupyx.scipy.ndimage": ndimage}
    names = "util filters_core filters spline_prefilter_core spline_kernel_weights"
    with mock.patch.dict(sys.modules, modules):
        for name in [*names.split(), "interp_kernels"]:
            file = root / f"cupyx/scipy/ndimage/_{name}.py"
            setattr(ndimage, f"_{name}", SimpleNamespace(**runpy.run_path(str(file))))
    return ndimage


# (generator, its own arguments, boundary mode, window, traits)
FILTERS: list[tuple[str, dict[str, object], str, tuple[int, ...], str]] = [
    ("correlate", {}, "reflect", (5, 5), ""),
    ("correlate", {}, "constant", (3, 3, 3), "i64 f64"),
    ("correlate", {}, "mirror", (1, 17, 1), ""),
    ("correlate", {}, "wrap", (1, 1, 3, 1), "i64"),
    ("min_or_max", {"func": "min"}, "nearest", (3, 3, 3), ""),
    ("min_or_max", {"func": "max", "has_structure": True}, "constant", (7, 7), "i64"),
    ("rank", {"filter_size": 9, "rank": 4}, "reflect", (3, 3), ""),
]
# (generator, spline order, boundary mode, output shape, traits)
INTERPOLATIONS = [
    ("affine", 3, "constant", (2000, 3000), ""),
    ("affine", 1, "nearest", (1200, 1500, 1500), "i64"),
    ("zoom", 3, "mirror", (200, 300, 300), "f64"),
    ("shift", 5, "grid-wrap", (1080, 1920), "f64"),
    ("zoom_shift", 0, "reflect", (40, 300, 500, 500), "i64"),
]
# (name, inputs, operation, dimensions, traits)
ARITHMETIC = [
    ("copy", "X a", "y = a", 5, "strided i64"),
    ("add", "X a, X b", "y = a + b", 3, "strided"),
    ("clip", "X a, X b, X c", "y = min(max(a, b), c)", 4, "strided i64 f64"),
]


def units() -> Iterator[Unit]:
    root = packages.wheel("cupy-cuda12x", "14.2.0")
    ndimage = generators(root)
    source = "#include <type_traits>\n#include <cupy/carray.cuh>\n"
    for name, arguments, mode, shape, traits in FILTERS:
        kernel = getattr(ndimage._filters, f"_get_{name}_kernel")(
            modes=mode,
            w_shape=shape,
            offsets=[size // 2 for size in shape],
            cval=0.0,
            int_type="ptrdiff_t" if "i64" in traits else "int",
            **arguments,
        )
        source += kernel.source(name, len(shape), traits)
    for name, order, mode, shape, traits in INTERPOLATIONS:
        real = "double" if "f64" in traits else "float"
        kernel = getattr(ndimage._interp_kernels, f"_get_{name}_kernel")(
            len(shape), "i64" in traits, shape, mode, order=order, float_dtype=real
        )
        source += kernel.source(f"{name}{order}", len(shape), traits)
    kernel = ndimage._interp_kernels._get_map_kernel(
        3, False, "constant", float_dtype="float"
    )
    source += kernel.source("map1", 3, "")
    for name, inputs, operation, ndim, traits in ARITHMETIC:
        source += Elementwise(inputs, "Y y", operation).source(name, ndim, traits)
    yield Unit("ndimage", cuda(source, f"-I{root / 'cupy/_core/include'}"))
