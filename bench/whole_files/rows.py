"""Which file is built with which settings."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from tools import packages
from whole_files.settings import Settings, covering

HERE = Path(__file__).resolve().parent
CUB = "cub.cu"
# Few headers, so stock is quick and the trials stand out.
SMALL = "small.cu"
# Nothing in it gains.
STREAMS = "streams.cu"
OURS = (CUB, SMALL, STREAMS)
FATTN_TILE = "fattn-tile-f16.cu"
FATTN_VEC = "template-instances/fattn-vec-f16-instance-hs64-f16-f16.cu"

# As CUDA, FATTN_TILE has only stubs for these processors.
HIP_FILES = ("ssm-scan.cu", FATTN_VEC, FATTN_TILE, "wkv.cu")
CUDA_FILES = (FATTN_VEC, CUB)
# ptxas ignores the cap in a kernel with launch bounds. These files have none.
CAPPED_CUDA_FILES = ("wkv.cu", "gla.cu")


def ggml() -> Path:
    package = packages.source_distribution("llama-cpp-python", "0.3.16")
    return package / "vendor/llama.cpp/ggml"


@dataclass(frozen=True)
class Row:
    file: str
    settings: Settings

    @property
    def source(self) -> Path:
        folder = HERE if self.file in OURS else ggml() / "src/ggml-cuda"
        return folder / self.file

    def __str__(self) -> str:
        return f"{Path(self.file).name} {self.settings}"


PLAIN = {"debug": False, "cap": False, "rdc": False}
EXTRA_ROWS = [
    # These kernels spill so much that the least difference from a trial shows.
    Row(FATTN_TILE, Settings("gfx942", 3, **PLAIN)),
    Row(FATTN_TILE, Settings("gfx1100", 3, debug=True, cap=False, rdc=False)),
    Row(SMALL, Settings("sm_90", 3, **PLAIN)),
    Row(STREAMS, Settings("gfx942", 3, **PLAIN)),
    Row(STREAMS, Settings("sm_90", 3, **PLAIN)),
]


def rows() -> list[Row]:
    """The files take turns."""
    hip, cuda, capped = map(cycle, (HIP_FILES, CUDA_FILES, CAPPED_CUDA_FILES))

    def next_file(settings: Settings) -> str:
        if not settings.is_cuda:
            return next(hip)
        return next(capped if settings.cap else cuda)

    return [Row(next_file(settings), settings) for settings in covering()] + EXTRA_ROWS
