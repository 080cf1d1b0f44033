"""Installing the wheel, and its `gepsink` command."""

import json
import os
import pty
import subprocess
import sys

import pytest

from conftest import ROOT, install_in_new_environment, run
from tools import packages
from tools.toolchain import llvm_tool

GAIN = ROOT / "test/Inputs/gain.gfx942.ll"


@pytest.fixture
def gepsink(wheel_python, folder):
    command = wheel_python.with_name("gepsink")
    return lambda *arguments, **options: run(
        [command, *arguments], cwd=folder, **options
    )


def test_the_wheel_is_small_and_needs_no_llvm(wheel, wheel_python):
    assert wheel.stat().st_size < 45e6
    for program in ("gepsink-plan", "gepsink-check", "gepsink-execute"):
        libraries = run(["ldd", wheel_python.with_name(program)]).stdout
        assert "libc.so" in libraries
        assert not any(name in libraries for name in ("LLVM", "libz", "libxml"))


@pytest.mark.slow
def test_pip_installs_from_a_git_url(repository, folder, quick_builds):
    python = install_in_new_environment(folder, f"git+file://{repository}")
    assert "99 -> 41" in run([python.with_name("gepsink"), GAIN], cwd=folder).stdout


def test_pip_installs_into_a_folder(wheel, folder):
    run([sys.executable, "-m", "pip", "install", "--target", folder, wheel])
    variables = os.environ | {"PYTHONPATH": str(folder)}
    assert "99 -> 41" in run([folder / "bin/gepsink", GAIN], env=variables).stdout


def test_a_module_of_triton_for_nvidia_needs_only_its_processor(gepsink, folder):
    text = (ROOT / "test/Inputs/gain.sm_90.ll").read_text()
    (folder / "k.llir").write_text(text.replace("target triple", "; "))
    assert "gain    sm_90" in gepsink("k.llir", "--processor=sm_90").stdout


def test_the_table_and_the_json_say_the_same(gepsink):
    (row,) = json.loads(gepsink("--json", GAIN).stdout)
    before, after = row["before"]["instructions"], row["after"]["instructions"]
    assert after < before
    titles, line = gepsink(GAIN).stdout.splitlines()
    assert titles.split()[:4] == ["Kernel", "Target", "Plan", "Registers"]
    assert line.startswith("gain    gfx942  1")
    assert f"  {before} -> {after}  " in line
    assert titles.endswith("Name        Modelled time")
    assert line.endswith(f"share+rows  {row['modelled_time']:.3f}")
    chosen = {key: row[key] for key in ("plan", "plan_name", "modelled_time")}
    assert row["modelled_time"] < 0.9
    assert {**chosen, "objection": None} in row["tried"]


def test_small_buffers_are_assumed_only_when_promised(gepsink, folder):
    wide = ROOT / "test/Inputs/wide-index.gfx942.ll"
    for options, product in ([], "mul i64"), (["--assume-small-buffers"], "mul i32"):
        result = gepsink(wide, "--plan=narrow", *options, "-o", "out.ll")
        assert result.returncode == 0, result.stderr
        assert product in (folder / "out.ll").read_text()


def test_text_and_bitcode_go_in_and_out(gepsink, folder):
    subprocess.run([llvm_tool("llvm-as"), GAIN, "-o", folder / "in.bc"], check=True)
    assert gepsink("in.bc", "-o", "out.bc").returncode == 0
    assert (folder / "out.bc").read_bytes().startswith(b"BC")
    assert gepsink("out.bc", "--plan=0", "-o", "out.ll").returncode == 0
    assert "offset" in run([llvm_tool("llc"), "-o", "-", folder / "out.ll"]).stdout
    assert "no plan promised a gain" in gepsink("out.ll").stdout


def test_nvptx_is_measured_with_the_ptxas_of_triton(gepsink):
    source = ROOT / "test/Inputs/gain.sm_90.ll"
    with_triton = os.environ | {"PYTHONPATH": str(packages.triton())}
    (row,) = json.loads(gepsink("--json", source, env=with_triton).stdout)
    assert row["after"]["instructions"] < row["before"]["instructions"]
    assert "'nothing' is not a program" in gepsink(source, "--ptxas=nothing").stdout


def test_a_terminal_sees_progress_and_names_stay_text(wheel_python, folder):
    path = folder / "odd.ll"
    path.write_text(GAIN.read_text().replace("@gain", r'@"a\1B[2Jb"'))
    ours, theirs = pty.openpty()
    command = [wheel_python.with_name("gepsink"), path]
    table = subprocess.check_output(command, stderr=theirs, text=True)
    assert os.read(ours, 100) == b"[1/1] a\\x1b[2Jb\r\n"
    assert "a\\x1b[2Jb" in table


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "%lane = and",
            "%lane = nonsense",
            "bad.ll:10:11: expected instruction opcode",
        ),
        ("and i32 %id", "and i32 %i0", "bad.ll: the IR is not valid: Instruction does"),
        ("amdgcn-amd-amdhsa", "x86_64-linux", "bad.ll: its target is 'x86_64-linux'"),
        ("gfx942", "gfx1", "bad.ll: LLVM 22 knows no processor 'gfx1'"),
        ('"target-cpu"', '"other"', "bad.ll: gain has no target-cpu: give --processor"),
    ],
)
def test_a_bad_file_is_named_and_the_output_is_kept(gepsink, folder, old, new, cause):
    (folder / "bad.ll").write_text(GAIN.read_text().replace(old, new))
    (folder / "out.ll").write_text("earlier")
    result = gepsink("bad.ll", "-o", "out.ll")
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert (folder / "out.ll").read_text() == "earlier"
    assert len(list(folder.iterdir())) == 2


def test_missing_paths_and_bad_options_are_named(gepsink):
    assert "gone.ll: No such file" in gepsink("gone.ll").stderr
    assert "a/out.ll: no such folder" in gepsink(GAIN, "-o", "a/out.ll").stderr
    assert "'-1' is not a whole number" in gepsink(GAIN, "--trials=-1").stderr


def test_a_plan_is_named_by_number_or_by_name(gepsink):
    assert (
        gepsink(GAIN, "--plan=share+rows").stdout
        == gepsink(GAIN, "--plan=1").stdout
        != ""
    )
    unknown = gepsink(GAIN, "--plan=share+nonsense")
    assert unknown.returncode == 1
    assert "nonsense" in unknown.stderr
    assert gepsink(GAIN, "--plan=stock;trials=0").returncode == 2
