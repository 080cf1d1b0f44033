"""Tomography, filters and SIFT of the synchrotron toolkit silx, in OpenCL."""

from collections.abc import Iterator

from corpus.builder import Unit
from corpus.science.frontend import opencl
from tools import packages

# Files: the kernels to take.
KERNELS = {
    "convolution": "1D_Y|2D_XZ|3D",
    "backproj": "",
    "proj": "",
    "bitonic medfilt": "medfilt|vertical",
    "linalg": "",
    "sparse": "",
    "array_utils": "3D",
    "image/histogram": "",
    "sift/sift sift/convolution": "vertical",
    "sift/sift sift/descriptor_gpu2": "",
    "sift/sift sift/orientation_gpu": "",
    "sift/sift sift/image": "",
    "sift/sift sift/transform": "RGB",
    "sift/sift sift/matching_gpu": "^matching$",
    "sift/sift sift/preprocess": "^bin$",
}
MACROS = (
    "DONT_USE_TEXTURES USED_CONV_MODE=0 WORKGROUP_SIZE=128 IMAGE_WIDTH=2048 "
    "DTYPE=float IDX_DTYPE=int"
)


def units() -> Iterator[Unit]:
    folder = packages.wheel("silx", "3.1.3") / "silx/resources/opencl"
    for files, select in KERNELS.items():
        source = "\n".join((folder / f"{f}.cl").read_text() for f in files.split())
        name = files.split()[-1].replace("/", "_")
        yield Unit(name, opencl(source, MACROS), select)
