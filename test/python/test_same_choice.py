"""Hosts that discard the names of values decide as opt does on the same IR."""

import json
import os
import re
import tempfile
from functools import partial

import pytest

from conftest import PLUGIN, ROOT, succeed
from tools import packages
from tools.toolchain import llvm_tool

INPUTS = ROOT / "test/python/same_choice"
HIP = [llvm_tool("clang"), "-O3", "-xhip", "--offload-arch=gfx942", "-cuid=k"]
HIP += ["--cuda-device-only", "-nogpuinc", "-nogpulib"]
OPT = [llvm_tool("opt"), f"-load-pass-plugin={PLUGIN}", "-mcpu=gfx942"]
NAMES = "-fno-discard-value-names"
# What the first release stored for guard.hip: from clang, and from clang with names.
FINGERPRINTS = "58582f51bd4fa72c", "dfb7c901ed74caa4"


@pytest.fixture
def record(folder):
    def of_command(*command, **parameters):
        report = tempfile.mkdtemp(dir=folder)
        items = (f"{k}={v}" for k, v in (parameters | {"report": report}).items())
        variables = os.environ | {"GEPSINK_OPTIONS": ";".join(items)}
        succeed([*command, "-o", "output"], cwd=folder, env=variables)
        printed = succeed([ROOT / ".venv/bin/gepsink", "report", report, "--json"])
        (row,) = json.loads(printed)
        return row

    return of_command


def decision(row):
    assert row["tried"]
    return row["plan_name"], row["tried"]


@pytest.mark.parametrize("trials", [4, 16])
@pytest.mark.parametrize("name", ["guard", "trips"])
def test_clang(record, folder, name, trials):
    record = partial(record, trials=trials)
    source = INPUTS / f"{name}.hip"
    succeed([*HIP, NAMES, "-S", "-emit-llvm", source, "-o", folder / "k.ll"])
    wanted = record(*OPT, "-passes=gepsink", "--codegen-opt-level=3", "k.ll")
    for names in ([], [NAMES]):
        row = record(*HIP, *names, f"-fpass-plugin={PLUGIN}", "-S", source)
        assert decision(row) == decision(wanted)
    assert name != "guard" or re.search("guard|lean", wanted["plan_name"])
    assert trials == 4 or len(wanted["tried"]) > 1


@pytest.mark.parametrize("lto", ["full", "thin"])
@pytest.mark.parametrize("name", ["guard", "trips"])
def test_lld(record, folder, name, lto):
    flags = ["-c", "-emit-llvm", "--no-gpu-bundle-output", "-Xclang", f"-flto={lto}"]
    succeed([*HIP, *flags, INPUTS / f"{name}.hip", "-o", folder / "k.o"])
    link = [llvm_tool("ld.lld"), "-shared", "--plugin-opt=mcpu=gfx942", "k.o"]
    link += ["--lto-O3", "--lto-CGO3"]
    succeed([*link, "--save-temps=opt", "-o", "stock"], cwd=folder)
    (optimized,) = folder.glob("*.opt.bc")
    wanted = record(*OPT, "-passes=gepsink", "--codegen-opt-level=3", optimized)
    row = record(*link, f"--load-pass-plugin={PLUGIN}")
    assert decision(row) == decision(wanted)
    assert name != "guard" or wanted["plan_name"] == "narrow+guard"


def test_triton(record, in_triton):
    """Its back end is another build of LLVM, so the times may differ."""
    result = in_triton("3.6.0", "-B", INPUTS / "in_triton.py", "guard")
    assert result.returncode == 0, result.stderr
    wanted = record(*OPT, "-passes=gepsink", "k.ll")
    assert (
        json.loads(result.stdout)["plan_name"] == wanted["plan_name"] == "narrow+guard"
    )


def test_triton_tries_the_same_plans_in_the_same_batches(record, in_triton, folder):
    result = in_triton("3.6.0", "-B", INPUTS / "in_triton.py", "hungry")
    assert result.returncode == 0, result.stderr
    row = json.loads(result.stdout)

    # ptxas runs once for each plan, and nvdisasm once after each batch.
    for name, mark in (("ptxas", "+"), ("nvdisasm", " ")):
        real = packages.nvidia_tools() / name
        script = f'#!/bin/sh\nprintf "{mark}" >> log\nexec "{real}" "$@"\n'
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    opt = [*OPT[:-1], "-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90a", "-mattr=+ptx80"]
    wanted = record(*opt, "-passes=gepsink", "k.ll", ptxas=folder / "ptxas")
    plans = iter([0, *(it["plan"] for it in wanted["tried"])])
    runs = (folder / "log").read_text().split()
    assert row["batches"] == [[next(plans) for _ in batch] for batch in runs]
    assert len(row["batches"]) == 2
    names = [[it["plan_name"] for it in each["tried"]] for each in (row, wanted)]
    assert names[0] == names[1]


def test_fingerprints_are_those_that_users_have_stored(record):
    command = [*HIP, f"-fpass-plugin={PLUGIN}", "-S", INPUTS / "guard.hip"]
    rows = record(*command), record(*command, NAMES)
    assert tuple(row["fingerprint"] for row in rows) == FINGERPRINTS


def test_the_readmes_command_gets_opts_plan_and_prints_its_remark(record, folder):
    command = [llvm_tool("clang"), "-O2", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942"]
    command += ["-nogpulib", "-S", ROOT / "examples/fields.cl"]
    succeed([*command, NAMES, "-emit-llvm", "-o", folder / "k.ll"])
    wanted = record(*OPT, "-passes=gepsink", "k.ll")
    command.append(f"-fpass-plugin={PLUGIN}")
    assert decision(record(*command)) == decision(wanted)
    said = succeed([*command, "-Rpass=gepsink"], cwd=folder)
    (shown,) = re.findall(r"(?m)^remark: .*", (ROOT / "README.md").read_text())
    assert all(part in said for part in shown.split("..."))
