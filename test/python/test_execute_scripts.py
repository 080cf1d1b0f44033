"""ci/execute, bench/plant, and the kernels that they run."""

import random
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from conftest import PLUGIN, ROOT
from execution import boundary, generator
from execution.cache import recall_evidence
from execution.planting import choose_plants
from gepsink._execute.code_object import compile_kernel
from gepsink._execute.comparison import compare
from gepsink._execute.evidence import Evidence
from gepsink._execute.rewrites import rewrite
from gepsink._execute.verdict import Judge, judge_all
from gepsink._kernels.ir import read_target
from gepsink._kernels.machine_code import run_llc
from test_execute import kernel
from tools.pinned import TOOLS
from tools.toolchain import CACHE

GAIN = ROOT / "test/Inputs/gain.gfx942.ll"


def test_generated_kernels_have_what_only_the_executor_sees():
    code = "".join(
        run_llc(TOOLS, ir, read_target(ir))
        for ir in map(generator.LANES.module, range(7))
    )
    divergent_loop, dpp = "s_andn2_b64 exec, exec", "row_mask"
    for mark in (divergent_loop, "s_barrier", "ds_read", "v_readlane", dpp):
        assert mark in code


def test_both_versions_behind_a_guard_are_executed_at_its_boundary():
    ir, tools = generator.module(3), replace(TOOLS, given_plugin=Path(PLUGIN))
    passes = "gepsink<plan=1;rewrites=guard+thaw+ranges+join+offsets+narrow+divide>"
    (guarded,) = rewrite(tools, ir, [passes]).values()
    gather = partial(generator.ORDINARY.evidence, 3, ir)
    names = [boundary.INSIDE, boundary.OUTSIDE]
    cases = boundary.with_boundary(ir, gather, [guarded]).cases
    cases = [case for case in cases if case.name in names]
    limit = 1 << int(re.search(r"= lshr \w+ \S+ (\d+)\n  %gepsink.large", guarded)[1])
    counts = [case.launch.values[3] for case in cases]
    assert {limit - 1, limit} <= set(counts)
    assert all(case.outcome.words_written for case in cases)

    def wrong_cases(module):
        judge = Judge(TOOLS, ir, lambda: Evidence(cases))
        code = compile_kernel(TOOLS, module, judge.target)
        return [case.name for case, wrong in judge.run(code) if wrong]

    assert wrong_cases(guarded) == []
    # A fault in one version shows on its side of each pair, and on no other.
    narrow, label, general = guarded.partition("\ngepsink.general:")
    spoil = partial(re.sub, r"(= mul i32 \S+) 31\b", r"\1 33")
    spoiled = spoil(narrow) + label + general, narrow + label + spoil(general)
    for name, module in zip(names, spoiled, strict=True):
        assert wrong_cases(module) == [name] * (len(cases) // 2)


def test_every_plan_is_executed_even_after_one_that_changes_no_text():
    tools = replace(TOOLS, given_plugin=Path(PLUGIN))
    modules = rewrite(tools, generator.module(11), [], every_plan=True).values()
    assert any(boundary.GUARD.search(module) for module in modules)


def test_a_campaign_passes_only_if_some_rewrite_ran(ci):
    result = ci(
        "execute",
        f"--plugin={PLUGIN}",
        "--every-plan",
        "--generated=1",
        "--processor=sm_90",
    )
    total = r"executor: 0 differences in \d+ launches of \d+ rewrites; 0 not judged\n"
    assert re.fullmatch(total, result.stdout), result.stderr
    assert result.returncode == 0

    # Nothing has been checked then.
    result = ci("execute", f"--plugin={PLUGIN}", "--passes=verify", GAIN)
    assert result.returncode == 2


def test_a_plant_changes_one_address_and_no_other_use():
    ir = kernel("%index = add i32 %id, %n")
    plants = choose_plants(ir, 5, random.Random(0))
    assert [str(plant) for plant in plants] == ["%first = shl i32 %group, 9"] * 2
    for plant in plants:
        lost = set(ir.splitlines()) - set(plant.wrong_module().splitlines())
        assert lost == {plant.access.line}


def test_a_constant_is_planted_behind_tritons_inline_assembly():
    ir = generator.HALOS.module(2, "sm_90")
    plants = choose_plants(ir, 2, random.Random(0))
    assert [" asm " in plant.access.line for plant in plants] == [True, True]
    judge = Judge(TOOLS, ir, partial(generator.HALOS.evidence, 2, ir))
    assert judge.judge(plants[0].wrong_module()).faults


def test_a_constant_that_cannot_matter_is_not_planted():
    ir = GUARDED.format("ne", "add i32 %lane, 2", "%value")
    (plant,) = choose_plants(ir, 5, random.Random(0))
    assert str(plant) == "%index = add i32 %lane, 3"
    # A lane's id has ten bits.
    ir = GUARDED.format("ne", "lshr i32 %lane, 20", "%value")
    assert choose_plants(ir, 5, random.Random(0)) == []


GUARDED = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {{
entry:
  %lane = call range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 0, ptr addrspace(1) %to
  %first = load i32, ptr addrspace(1) %in
  %runs = icmp {} i32 %first, -77
  br i1 %runs, label %more, label %exit
more:
  %square = mul i32 %lane, %lane
  %even = add i32 %square, %lane
  %index = {}
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %index
  %value = load volatile i32, ptr addrspace(1) %from
  store i32 {}, ptr addrspace(1) %to
  br label %exit
exit:
  ret void
}}
attributes #0 = {{ "target-cpu"="gfx942" }}
"""


def test_each_plant_is_counted_by_its_fate(bench, folder):
    fates = {
        "noticed": ("ne", "add i32 %lane, 3", "%value"),
        "the address is the same": ("ne", "urem i32 %lane, 1020", "%value"),
        "the output does not": ("ne", "add i32 %lane, 3", "1"),
        "the prover shows": ("ne", "and i32 %even, 1022", "%value"),
        "no launch reaches": ("eq", "add i32 %lane, 3", "%value"),
    }
    for number, parts in enumerate(fates.values()):
        (folder / f"{number}.ll").write_text(GUARDED.format(*parts))
    result = bench("plant", "--addresses=5", ".")
    for fate in fates:
        assert re.search(f"^    1 .*{fate}", result.stdout, re.MULTILINE), result
    assert "33.3% of the 3 that are wrong and executed are noticed" in result.stdout
    assert result.returncode == 1


@pytest.mark.slow
def test_a_remainder_of_gprmax_that_is_wrong_only_far_out(bench):
    assert bench("build", "gprmax").returncode == 0
    file = CACHE / "science/gfx942/gprmax.fdtd.update_magnetic.ll"
    ir = file.read_text()
    # LLVM makes `a - a / 30351 * 30351` of the remainder.
    wrong, count = re.subn(r"((?:udiv|mul) i32 %\w+), 30351", r"\1, 30352", ir)
    assert count == 2
    assert compare(TOOLS, ir, wrong).differences == []
    evidence = partial(recall_evidence, file.stem, ir)
    assert judge_all(TOOLS, ir, evidence, {"wrong": wrong}).faults
