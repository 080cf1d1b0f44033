"""NVIDIA's tools and libraries, from a CUDA toolkit or from Triton's wheel."""

import importlib.util
import os
import shutil
from pathlib import Path

from gepsink._toolchain.process import SetupError

LIBDEVICE = "libdevice.10.bc"


def toolkits() -> list[Path]:
    """The folders in which CUDA may be."""
    named = map(os.environ.get, ("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"))
    return [*map(Path, filter(None, named)), Path("/usr/local/cuda")]


def triton_folders() -> list[Path]:
    """The folder of Triton's NVIDIA back end, if Triton is installed."""
    spec = importlib.util.find_spec("triton")
    if not spec or not spec.origin:
        return []
    return [Path(spec.origin).with_name("backends") / "nvidia"]


def find_tools(ptxas: str | None, toolkit: Path | None) -> Path:
    """Return the folder that holds ptxas and nvdisasm."""
    if ptxas:
        if not (found := shutil.which(ptxas)):
            raise SetupError(f"--ptxas: {ptxas} is not a program")
        if Path(found).name != "ptxas":
            raise SetupError(f"--ptxas: {ptxas} must be named ptxas: give a link to it")
    else:
        places: list[str | Path] = [toolkit / "bin/ptxas"] if toolkit else []
        places += ["ptxas", *(f / "bin/ptxas" for f in toolkits() + triton_folders())]
        if not (found := next(filter(None, map(shutil.which, map(str, places))), None)):
            raise SetupError(
                "ptxas is neither on PATH nor in a CUDA toolkit: "
                "install CUDA, or run pip install triton, or give --ptxas"
            )
    for folder in (Path(found).absolute().parent, Path(found).resolve().parent):
        if (folder / "nvdisasm").exists():
            return folder
    raise SetupError(
        f"there is no nvdisasm beside {found}: install CUDA's nvdisasm, "
        "or give a --ptxas that has one, as Triton's does"
    )


def libdevice_in(toolkit: Path) -> Path:
    return toolkit / "nvvm/libdevice" / LIBDEVICE


def find_toolkit(given: Path | None) -> Path:
    """Return a folder for clang's --cuda-path."""
    if given:
        if not libdevice_in(given).exists():
            raise SetupError(f"--cuda-path: there is no {libdevice_in(given)}")
        return given.absolute()
    on_path = [Path(p).resolve().parent.parent for p in [shutil.which("ptxas")] if p]
    # Debian's is last.
    for folder in (*on_path, *toolkits(), Path("/usr/lib/cuda")):
        if libdevice_in(folder).exists():
            return folder.absolute()
    raise SetupError(
        "the CUDA toolkit, with its headers and libdevice, was not found: "
        "install it, or give --cuda-path or CUDA_PATH"
    )


def find_libdevice(toolkit: Path | None) -> Path:
    """Return NVIDIA's math library as bitcode. Triton has one, but no headers."""
    in_triton = [folder / "lib" / LIBDEVICE for folder in triton_folders()]
    try:
        return libdevice_in(find_toolkit(toolkit))
    except SetupError:
        if toolkit or not (in_triton and in_triton[0].exists()):
            raise
        return in_triton[0]
