"""`gepsink compare` and `gepsink check`, from a wheel and with the user's own tools."""

import shutil
import sys
from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN, ROOT, run
from test_compare import tables, titles
from tools import packages
from tools.toolchain import LLVM_PREFIX, Z3, llvm_tool

GAIN = ROOT / "test/Inputs/gain.gfx942.ll"
without_cuda = pytest.mark.skipif(
    any(map(Path.exists, map(Path, ["/usr/local/cuda", "/usr/lib/cuda"]))),
    reason="CUDA is installed, so it can't be missed",
)


class Machine:
    """A home and a PATH with nothing in them, until a test puts it there."""

    def __init__(self, command, folder):
        self.command, self.folder = command, folder
        self.home, self.bin = folder / "home", folder / "programs/bin"
        self.home.mkdir()
        self.bin.mkdir(parents=True)
        self.variables = {"HOME": str(self.home), "PATH": str(self.bin)}

    def add_llvm(self):
        (self.bin / "clang-22").symlink_to(llvm_tool("clang"))

    def add_plugin(self, prefix="home/.local"):
        options = ["--plugin", PLUGIN, "--prefix", self.folder / prefix]
        assert run([ROOT / "install", *options, llvm_tool("clang")]).returncode == 0

    def add_triton(self):
        self.variables["PYTHONPATH"] = str(packages.triton())

    def __call__(self, *words):
        result = run([self.command, *words], cwd=self.folder, env=self.variables)
        assert "Traceback" not in result.stderr
        return result


@pytest.fixture
def bare(wheel_python, folder):
    (folder / "k.cl").write_text(kernels.OPENCL)
    (folder / "k.cu").write_text(kernels.CUDA)
    return Machine(wheel_python.with_name("gepsink"), folder)


@pytest.fixture
def machine(bare):
    bare.add_llvm()
    bare.add_plugin()
    return bare


def test_compare_finds_llvm_the_plugin_and_the_tools_of_triton(machine):
    machine.add_triton()
    result = machine("compare", "k.cl")
    assert (result.returncode, result.stderr) == (0, "")
    assert tables(result).keys() == titles("first", "second")
    assert [path.name for path in machine.home.iterdir()] == [".local"]


def test_compare_takes_cuda_from_a_variable_and_hip_from_the_wheel(machine):
    machine.variables["CUDA_PATH"] = str(packages.cuda_toolkit())
    result = machine("compare", "k.cu", "--ptxas", packages.nvidia_tools() / "ptxas")
    assert tables(result).keys() == titles("twice<float>", "copy"), result.stderr


def test_a_prefix_on_the_path_and_a_named_llvm_serve_too(bare):
    bare.add_plugin("programs")
    bare.variables["LLVM_PREFIX"] = str(LLVM_PREFIX)
    stock, planned = tables(bare("compare", GAIN))["gain on gfx942"]["instructions"]
    assert planned < stock


@without_cuda
@pytest.mark.parametrize("subcommand", ["compare", "check"])
def test_everything_that_is_missing_is_named_at_once(bare, subcommand):
    result = bare(subcommand, "k.cu")
    assert (result.returncode, result.stdout) == (2, "")
    remedies = ["clang-22 and llvm-22", "./install", "--cuda-path", "--ptxas"]
    remedies += ["z3-solver"] * (subcommand == "check")
    lines = result.stderr.splitlines()
    assert len(lines) == len(remedies)
    assert all(any(remedy in line for line in lines) for remedy in remedies)


@without_cuda
def test_a_target_without_its_tools_is_left_out_unless_it_was_asked_for(machine):
    result = machine("compare", "k.cl")
    assert result.returncode == 0
    assert tables(result).keys() == {"first on gfx942", "second on gfx942"}
    assert "warning: sm_90 is left out: ptxas is neither" in result.stderr
    assert machine("compare", "k.cl", "--processor=gfx942").stderr == ""
    assert machine("compare", "k.cl", "--processor=sm_90").returncode == 2
    result = machine("compare", ROOT / "test/Inputs/gain.sm_90.ll")
    assert (result.returncode, result.stderr[:23]) == (2, "error: ptxas is neither")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["compare"], "no FILE is given"),
        (["check"], "no FILE is given"),
        (["check", "gone.cl"], "gone.cl is not a file"),
        (["check", GAIN, "--", "-O2"], "clang options apply only to source"),
        (["check", GAIN, "--z3=nothing"], "--z3: nothing is not a program"),
        (["check", GAIN, "--trace-only", "--fast"], "unexpected argument '--fast'"),
        (["compare", GAIN, "--processor=sm_90"], "--processor doesn't apply"),
        (["compare", "k.cl", "--llvm=home"], "home has no bin/opt or bin/clang"),
        (["compare", "k.cl", "--plugin=gone.so"], "gone.so is missing"),
        (["compare", "k.cl", "--ptxas=nothing"], "--ptxas: nothing is not a program"),
        (["compare", "k.cl", "--ptxas", sys.executable], "must be named ptxas"),
        (["compare", "k.cl", "--cuda-path=home"], "there is no home/nvvm/libdevice"),
    ],
)
def test_a_bad_argument_is_named(machine, words, cause):
    result = machine(*words)
    assert cause in result.stderr
    assert (result.returncode, result.stdout) == (2, "")


def test_check_proves_with_the_z3_on_the_path(machine):
    (machine.bin / "z3").symlink_to(Z3)
    source = ROOT / "examples/swizzle.cl"
    result = machine("check", source, "--processor=gfx942", "--runs", "4")
    assert (result.returncode, result.stderr) == (0, "")
    assert " 0 refuted" in result.stdout
    assert "traces: 0 mismatches" in result.stdout


def test_check_finds_a_wrong_rewrite_without_z3(machine, folder):
    text = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    (folder / "before.ll").write_text(text)
    (folder / "after.ll").write_text(text.replace("i32 1", "i32 2"))
    result = machine("check", "before.ll", "--after", "after.ll", "--trace-only")
    assert "MISMATCH" in result.stdout
    assert result.returncode == 1


def test_the_help_needs_no_tools(bare):
    assert "gepsink compare" in bare("--help").stdout
    text = bare("check", "--help").stdout
    for option in ("--every-pass", "--verbose", "--z3"):
        assert text.count(option) == 1


@pytest.mark.parametrize("name", ["check", "compare"])
def test_a_file_may_have_the_name_of_a_subcommand(bare, folder, name):
    shutil.copy(GAIN, folder / name)
    assert "gain    gfx942" in bare(f"./{name}").stdout
