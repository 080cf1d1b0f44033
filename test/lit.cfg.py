"""Configuration of the lit tests; ci/lit runs them."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

import lit.formats

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "bench"))

from tools import packages
from tools.toolchain import (
    CACHE,
    LLVM_PREFIX,
    checker_command,
    llvm_tool,
    llvm_version,
    run,
)

MAJOR = int(llvm_version().partition(".")[0])
OUTPUT = ROOT / f"target/lit/{MAJOR}"
PLUGIN = Path(os.environ.get("GEPSINK_PLUGIN") or ROOT / "target/release/libgepsink.so")


def without_ptxas(folder):
    """Return a folder with the same programs, except for ptxas."""
    if not Path(folder, "ptxas").exists():
        return folder
    # It may be /usr/bin, so it can't simply be left off the PATH.
    OUTPUT.mkdir(parents=True, exist_ok=True)
    mirror = tempfile.mkdtemp(prefix="path-", dir=OUTPUT)
    for program in Path(folder).absolute().iterdir():
        if program.name != "ptxas":
            Path(mirror, program.name).symlink_to(program)
    return mirror


config.name = "gepsink"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".cl", ".cu", ".hip", ".c", ".test"]
config.excludes = ["Inputs", "python"]
config.test_source_root = str(ROOT / "test")
config.test_exec_root = str(OUTPUT)

# A test sees NVIDIA's tools only if it asks for them, whatever is installed.
folders = [
    str(LLVM_PREFIX / "bin"),
    str(LLVM_PREFIX / "libexec/llvm"),
    *os.get_exec_path(),
]
config.environment["PATH"] = os.pathsep.join(map(without_ptxas, folders))
for name in [name for name in config.environment if name.startswith("CUDA_")]:
    del config.environment[name]
if Path("/usr/local/cuda/bin/ptxas").exists():
    config.available_features.add("system-cuda")

if not lit_config.params.get("quick"):
    config.available_features.add("long-tests")

# llvm-20+ holds in LLVM 20 and later.
config.available_features.update(f"llvm-{since}+" for since in range(18, MAJOR + 1))

if cuda_install := packages.cuda_for_linking():
    config.available_features.add("cuda-install")
    config.substitutions.append(("%{cuda-install}", shlex.quote(str(cuda_install))))

if (LLVM_PREFIX / "bin/flang").exists() and MAJOR >= 22:
    config.available_features.add("flang")

# rustc is a host if it has the same LLVM.
for name in ("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
if f"LLVM version: {MAJOR}." in run(["rustc", "-vV"]).stdout:
    config.available_features.add("rustc")

# For the helpers that import from bench/.
config.environment.update(LLVM_PREFIX=str(LLVM_PREFIX), GEPSINK_CORPUS=str(CACHE))

installed = OUTPUT / "a prefix"
run([ROOT / "install", "--plugin", PLUGIN, "--prefix", installed, llvm_tool("clang")])

# The other versions that are installed and have a build: opt-14, plugin-18 and so on.
for major in {14, *range(18, 24)} - {MAJOR}:
    build = "" if major == 22 else f"llvm{major}"
    for name, paths in {
        "opt": [
            Path(f"/usr/lib/llvm-{major}/bin/opt"),
            CACHE / f"llvm/{major}/bin/opt",
        ],
        "plugin": [ROOT / "target" / build / "release/libgepsink.so"],
    }.items():
        if found := next((path for path in paths if path.exists()), None):
            config.available_features.add(f"{name}-{major}")
            config.substitutions.append(
                (f"%{{{name}-{major}}}", shlex.quote(str(found)))
            )

plugin = shlex.quote(str(PLUGIN.resolve()))
checker = shlex.join(map(str, checker_command()))
inputs = shlex.quote(str(ROOT / "test/Inputs"))
config.substitutions += [
    ("%check", f"{checker} --plugin=%plugin"),
    ("%every-pass", "%every-plan --simple-passes"),
    ("%every-plan", f"%python {inputs}/variants.py --plugin %plugin"),
    ("%near-ideal", f"%python -B {inputs}/near_ideal.py %plugin"),
    ("%execute", f"lli -extra-module={inputs}/table.ll"),
    ("%flow", "%python -B %root/test/flows/Inputs/flow.py %t"),
    ("%objects", "%python %root/test/object/Inputs/objects.py %t %config"),
    ("%config", shlex.quote(f"--config={installed}/lib/gepsink-llvm{MAJOR}.cfg")),
    ("%installed", shlex.quote(str(installed))),
    ("%{path}", shlex.quote(config.environment["PATH"])),
    ("%major", str(MAJOR)),
    ("%opt", f"opt -load-pass-plugin={plugin}"),
    ("%plugin", plugin),
    ("%ptxas", shlex.quote(str(packages.nvidia_tools() / "ptxas"))),
    ("%cuda", shlex.quote(str(packages.nvidia_tools().parent))),
    ("%python", shlex.quote(sys.executable)),
    ("%root", shlex.quote(str(ROOT))),
]
