"""Makes GPU kernels spend fewer registers and instructions on addresses.

`gepsink.triton` does so for Triton, and the `gepsink` command for files of LLVM IR.
"""

from importlib.metadata import version

__version__ = version("gepsink")
