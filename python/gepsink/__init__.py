"""Makes GPU kernels spend fewer registers and instructions on addresses.

`gepsink.triton` does so for Triton, and the `gepsink` command for files of LLVM IR.
"""

from importlib.metadata import version

__version__: str


def __getattr__(name: str) -> str:
    """bench/ imports from a checkout, where no installed wheel can give a version."""
    if name == "__version__":
        return version("gepsink")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
