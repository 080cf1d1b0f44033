"""`gepsink compare` and `gepsink check`, from a wheel and with the user's own tools."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import kernels
from conftest import PLUGIN, ROOT, run
from execution import generator
from gepsink._commands.check import READABLE
from gepsink._kernels.user_file import Source
from test_compare import tables, titles
from test_execute import for_sm_90, kernel
from tools import packages
from tools.pinned import CLANG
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
        (["check", GAIN, "--steps=0"], "--steps must be from 1 to"),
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


GUARDED_ROW = """
kernel void row(global float *in, global float *out, int n, int stride) {
  int id = get_global_id(0);
  if (id < n) out[id] = in[id % 30351 + (stride == 777 ? STEP : 0)];
}
"""


@pytest.fixture
def check_row(machine, folder):
    """Checks that kernel against itself with a replacement in its IR."""

    def check(old, new, *words):
        (folder / "row.cl").write_text(GUARDED_ROW)
        source = Source(CLANG, folder / "row.cl", ["-DSTEP=9", *READABLE])
        ir = source.compile("gfx942")
        assert old in ir
        (folder / "row.ll").write_text(ir)
        (folder / "after.ll").write_text(ir.replace(old, new))
        return machine("check", "row.ll", "--after=after.ll", "--trace-only", *words)

    return check


def test_check_executes_the_plugins_machine_code_unless_told_not_to(machine):
    (machine.folder / "k.hip").write_text(generator.LANES.source(1, "gfx942"))
    words = ["check", "k.hip", "--processor=gfx942", "--trace-only", "--block=96"]
    words += ["--passes=gepsink<plan=rebuild+rows>"]
    result, without = machine(*words), machine(*words, "--no-execute")
    assert (result.returncode, result.stderr) == (0, "")
    added = result.stdout.removeprefix(without.stdout)
    total = r"executor: 0 differences in \d+ launches of 1 rewrites; 0 not judged\n"
    assert re.fullmatch(total, added)


def test_check_executes_with_the_users_arguments(check_row):
    fault = "i32 9, i32 0", "i32 8, i32 0"
    assert "executor: 0 differences" in check_row(*fault).stdout
    result = check_row(*fault, "--arg", "stride=777", "--arg=2=100", "--block=32,2")
    assert re.search(
        r"^row.ll: row: --after: OUTPUT DIFFERS: other contents in argument 1, "
        r"with .*: block \(32, 1, 1\), .*%n = 100, %stride = 777$",
        result.stdout,
        re.MULTILINE,
    ), result.stdout
    assert result.returncode == 1


@without_cuda
def test_check_executes_sm_90_if_it_has_nvidias_tools(machine, folder):
    for name, factor in (("before", 3), ("after", 5)):
        ir = for_sm_90(kernel(f"%index = mul i32 %id, {factor}"))
        (folder / f"{name}.ll").write_text(ir)
    words = "check", "before.ll", "--after=after.ll", "--trace-only"
    result = machine(*words)
    assert "warning: the executor is left out: ptxas is" in result.stderr
    machine.add_triton()
    result = machine(*words)
    assert "k: --after: OUTPUT DIFFERS: other contents in argument 1" in result.stdout


def test_check_stays_within_the_users_grid(check_row):
    words = "30351", "30352", "--block=64", "--verbose"
    near, far = (check_row(*words, f"--grid={size}") for size in (474, 500))
    assert " (473, 0, 0), %in" in near.stdout
    assert "executor: 0 differences" in near.stdout
    assert "executor: 1 differences" in far.stdout


def test_what_only_the_executor_sees_fails_the_check(machine, folder):
    """The back end believes attributes that say the block's row is unused."""
    row = "%row = call i32 @llvm.amdgcn.workgroup.id.y()"
    ir = kernel(f"{row}\n  %index = add i32 %id, %row")
    (folder / "before.ll").write_text(ir)
    unused = '"1,256" "amdgpu-no-workgroup-id-y" "amdgpu-no-cluster-id-y"'
    (folder / "after.ll").write_text(ir.replace('"1,256"', unused))
    words = "check", "before.ll", "--after=after.ll", "--trace-only"
    assert machine(*words, "--no-execute").returncode == 0
    assert machine(*words).returncode == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--block=512"], "--block has 512 threads, but the kernel allows 256"),
        (["--grid=4000000000"], "has over 4294967295 threads in one dimension"),
        (["--arg=n=0"], "no launch found: nothing is written"),
        (["--steps=3"], "step limit reached (--steps raises it)"),
    ],
)
def test_a_launch_that_cannot_be_executed_is_explained(check_row, words, cause):
    result = check_row("30351", "30352", *words)
    assert re.search(f"row: not judged: .*{re.escape(cause)}", result.stdout)
    assert result.stdout.endswith("; 1 not judged\n")


def test_check_does_without_the_executor_if_lld_is_missing(machine, folder):
    (folder / "llvm/bin").mkdir(parents=True)
    for name in ("opt", "llc", "llvm-objdump", "llvm-cxxfilt"):
        (folder / "llvm/bin" / name).symlink_to(llvm_tool(name))
    result = machine("check", GAIN, "--trace-only", "--llvm=llvm")
    assert result.returncode == 0
    assert re.match("warning: the executor is left out: .*lld-22", result.stderr)


def test_the_help_needs_no_tools(bare):
    assert "gepsink compare" in bare("--help").stdout
    text = bare("check", "--help").stdout
    for option in ("--every-pass", "--verbose", "--z3"):
        assert text.count(option) == 1


@pytest.mark.parametrize("name", ["check", "compare"])
def test_a_file_may_have_the_name_of_a_subcommand(bare, folder, name):
    shutil.copy(GAIN, folder / name)
    assert "gain    gfx942" in bare(f"./{name}").stdout
