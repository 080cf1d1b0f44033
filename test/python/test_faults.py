"""Kernels that stock compiles rightly, and whose plans come near a back end's fault."""

from dataclasses import replace
from pathlib import Path

import pytest

from conftest import PLUGIN, ROOT, succeed
from gepsink._execute import machine
from gepsink._execute.code_object import compile_kernel, load
from gepsink._execute.launch import Launch
from gepsink._execute.rewrites import rewrite
from gepsink._execute.signature import read_signature
from tools.pinned import TOOLS
from tools.toolchain import llvm_tool

INPUTS = ROOT / "test/faults/Inputs"
HIP = ["-xhip", "--offload-arch=gfx942", "--cuda-device-only", "-nogpuinc"]


def launch(threads, blocks, *values):
    groups = tuple((number, 0, 0) for number in range(blocks))
    return Launch((threads, 1, 1), (blocks, 1, 1), groups, values)


# For each file, a plan that leads towards the fault, and a launch that shows it.
CASES = {
    "negative-buffer-offset.ll": ("share", launch(256, 2, "zeros", "floats", 256)),
    "product-of-24-bits.hip": ("narrow", launch(64, 1, "zeros", 0x01000056, 8, 7)),
    "remainder-of-24-bits.hip": ("narrow", launch(64, 1, "zeros", 16777100, 3, 16)),
    "quotient-of-24-bits.ll": ("narrow+guard", launch(256, 8, "zeros", 2048, 5)),
    "least-short-by-minus-one.ll": ("narrow+guard", launch(256, 1, "zeros", 256, 5)),
}


def clang(name, *options):
    target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-Wno-override-module"]
    language = HIP if name.endswith(".hip") else target
    command = [llvm_tool("clang"), "-O2", "-nogpulib", *language, *options]
    return succeed([*command, INPUTS / name])


def ir_of(name):
    if name.endswith(".hip"):
        return clang(name, "-S", "-emit-llvm", "-o-")
    return (INPUTS / name).read_text()


def written(launched, code, ir):
    with machine.start(code, read_signature(ir)) as loaded:
        outcome = loaded.run(launched)
    assert outcome.words_written and not outcome.fault
    return outcome.outputs


def wrong_pipelines(ir, launched, pipelines, every_plan=False):
    """The first pipeline must change the kernel."""
    tools = replace(TOOLS, given_plugin=Path(PLUGIN))
    assert rewrite(tools, ir, pipelines[:1])
    modules = {"stock": ir} | rewrite(tools, ir, pipelines, every_plan)
    outputs = {
        passes: written(launched, compile_kernel(TOOLS, module), ir)
        for passes, module in modules.items()
    }
    return [passes for passes in outputs if outputs[passes] != outputs["stock"]]


@pytest.mark.parametrize("name", CASES)
def test_every_plan_writes_what_stock_does(name):
    plan, launched = CASES[name]
    pipelines = [f"gepsink<plan={plan}>", "gepsink"]
    assert wrong_pipelines(ir_of(name), launched, pipelines, every_plan=True) == []


@pytest.mark.parametrize("name", CASES)
def test_clangs_object_does_by_default_and_locked(name, tmp_path, monkeypatch):
    ir, plugin = ir_of(name), [f"-fpass-plugin={PLUGIN}", "-Rpass=gepsink"]
    report, lock, output = (tmp_path / it for it in ("report", "lock", "k.co"))

    def build(parameters, *options):
        monkeypatch.setenv("GEPSINK_OPTIONS", parameters)
        unbundled = ["-c", "--no-gpu-bundle-output"] if name.endswith(".hip") else []
        log = clang(name, *unbundled, *options, "-o", output)
        return written(CASES[name][1], load(TOOLS, output), ir), log

    right, _ = build("")
    assert build(f"report={report}", *plugin)[0] == right

    succeed([ROOT / ".venv/bin/gepsink", "lock", report, "-o", lock])
    lines = (line.split() for line in lock.read_text().splitlines())
    *head, words = lines
    words[2] = CASES[name][0]
    lock.write_text("".join(" ".join(line) + "\n" for line in (*head, words)))
    locked, log = build(f"lock={lock}", *plugin)
    assert locked == right
    assert "(locked)" in log and "warning" not in log


# A guard shows that %zero is 0, and so that %word and %wide have 24 bits.
GUARDED = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(
    ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %spare,
    i64 noundef %n, i64 noundef %shift, i32 noundef %seed) #0 {{
  %slots = alloca [2 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = zext i32 %id to i64
  %zero64 = call i64 @llvm.smin.i64(i64 %shift, i64 0)
  %zero = trunc i64 %zero64 to i32
  %moved = add i64 %lane, %zero64
  %row = sdiv i64 %moved, %n
  %index = add i64 %row, %lane
  %low = and i32 %id, 15
  %divisor = add i32 %low, 1
  %step = mul i32 %id, 12347
  %any = sub i32 %seed, %step
  %masked = and i32 %any, 16777215
  %word = add i32 %masked, %zero
  %extended = zext i32 %masked to i64
  %wide = add i64 %extended, %zero64
  {}
  %to = getelementptr i64, ptr addrspace(1) %out, i64 %index
  store i64 %result, ptr addrspace(1) %to
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="1,256" }}
"""
QUOTIENT = """
  %quotient = udiv i32 %dividend, %divisor
  %result = zext i32 %quotient to i64"""
BELOW_24_BITS, ABOVE_24_BITS = 16777100, 0x01F00057
# Each with the seed that shows it.
WAYS = {
    "private memory": (
        BELOW_24_BITS,
        """%second = getelementptr i32, ptr addrspace(5) %slots, i32 1
  store i32 %word, ptr addrspace(5) %slots
  store i32 %divisor, ptr addrspace(5) %second
  %half = lshr i32 %id, 7
  %slot = getelementptr i32, ptr addrspace(5) %slots, i32 %half
  %dividend = load i32, ptr addrspace(5) %slot"""
        + QUOTIENT,
    ),
    "a vector in global memory": (
        BELOW_24_BITS,
        """%pair = insertelement <2 x i32> splat (i32 5), i32 %word, i32 0
  %place = getelementptr <2 x i32>, ptr addrspace(1) %spare, i32 %id
  store <2 x i32> %pair, ptr addrspace(1) %place
  %dividends = load <2 x i32>, ptr addrspace(1) %place
  %divisors = insertelement <2 x i32> splat (i32 3), i32 %divisor, i32 0
  %quotients = udiv <2 x i32> %dividends, %divisors
  %result = bitcast <2 x i32> %quotients to i64""",
    ),
    "an assumption": (
        BELOW_24_BITS,
        """%is_small = icmp ult i32 %any, 16777216
  %is_on = icmp ult i32 %id, 250
  br i1 %is_on, label %on, label %off
off:
  ret void
on:
  call void @llvm.assume(i1 %is_small)
  %dividend = add i32 %any, %zero"""
        + QUOTIENT,
    ),
    "a select's condition": (
        BELOW_24_BITS,
        """%arm = add i32 %any, %zero
  %high = and i32 %arm, -16777216
  %is_small = icmp eq i32 %high, 0
  %chosen = select i1 %is_small, i32 %arm, i32 0
  %dividend = add i32 %chosen, %zero"""
        + QUOTIENT,
    ),
    "high bits that are set": (
        BELOW_24_BITS,
        """%top = shl i32 %any, 15
  %changed = add i32 %top, %zero
  %filled = or i32 %changed, -32768
  %dividend = add i32 %filled, %zero
  %twice = shl i32 %low, 1
  %odd = add i32 %twice, -3
  %quotient = sdiv i32 %dividend, %odd
  %result = sext i32 %quotient to i64""",
    ),
    "two shifts": (
        ABOVE_24_BITS,
        """%base = mul i64 %lane, 81985529216486895
  %small = shl i64 %wide, 9
  %first = add i64 %base, %small
  %large = shl i64 %wide, 12
  %second = add i64 %base, %large
  %result = xor i64 %first, %second""",
    ),
    "128 bits": (
        ABOVE_24_BITS,
        """%left = zext i64 %wide to i128
  %right = zext i32 %id to i128
  %product = mul i128 %left, %right
  %half = trunc i128 %product to i64
  %result = add i64 %half, %n""",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_back_end_learns_of_few_bits_in_no_other_way(way):
    seed, code = WAYS[way]
    launched = launch(256, 1, "zeros", "zeros", 1000, 5, seed)
    pipelines = ["gepsink<plan=narrow+guard>"]
    assert wrong_pipelines(GUARDED.format(code), launched, pipelines) == []


def test_a_later_pass_does_not_undo_the_hiding_of_a_uniform_offset():
    ir = ir_of("negative-buffer-offset.ll").replace("%row, i32 %x", "%row, i32 %id")
    ir = ir.replace(
        "%x = call", "%x = call i32 @llvm.amdgcn.workgroup.id.y()\n%id = call"
    )
    later = ["sink-gep-const-offset", "gepsink<plan=narrow>"]
    pipelines = [f"gepsink<plan=share>,{it}" for it in later]
    assert wrong_pipelines(ir, CASES["negative-buffer-offset.ll"][1], pipelines) == []
