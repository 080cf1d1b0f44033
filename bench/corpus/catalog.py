"""The sources of the corpus, and where its kernels go."""

from corpus import builder, clang_sources, triton_sources
from tools.toolchain import CACHE

FOLDER = CACHE / "ir"
SOURCES: dict[str, builder.Source] = {
    "triton": triton_sources.triton,
    "ggml-cuda": clang_sources.ggml_cuda,
    "clblast": clang_sources.clblast,
    "candle": clang_sources.candle,
    "ggml-opencl": clang_sources.ggml_opencl,
}
