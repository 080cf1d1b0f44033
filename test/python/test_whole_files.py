"""bench/whole-files: its rows, its readers of objects, and its judge."""

import json
from dataclasses import astuple, replace
from itertools import combinations, product

import pytest

from conftest import PLUGIN
from gepsink._kernels.figures import read_figures
from gepsink._kernels.machine_code import MachineCode
from tools import packages
from tools.toolchain import ToolError, llvm_tool, run
from whole_files import cost, judge, objects, waves
from whole_files.builds import Times
from whole_files.judge import Change, Failure, Figures, Verdict
from whole_files.report import report
from whole_files.rows import rows

pytestmark = pytest.mark.slow

STOCK, PLANNED = Figures(96, 16, 5), Figures(64, 0, 7.5)
KERNELS = {"k": Change(STOCK, PLANNED)}
FIGURES = "registers 96 -> 64, spill bytes 16 -> 0, occupancy 5 -> 7.5"


def chosen(function="k", figures=FIGURES, end=""):
    return (
        f"a b.cu:6:1: remark: {function} uses plan 2 (trials: 4): {figures}, "
        f"instructions 9 -> 8, loop instructions 4 -> 3; plan=shared{end}\n"
    )


def verdict(log=None, kernels=KERNELS, warnings=()):
    remarks = judge.remarks(chosen() if log is None else log, kernels)
    return Verdict("a row", kernels, remarks, list(warnings), Times(2, 4), Times(5, 6))


def test_the_rows_hold_every_pair_of_settings():
    processors = ["gfx90a", "gfx942", "gfx1100", "sm_80", "sm_90", "sm_120"]
    values = [processors, [1, 2, 3], *[[False, True]] * 3]
    built = [astuple(row.settings) for row in rows()]
    assert len(built) <= 23
    for a, b in combinations(range(len(values)), 2):
        assert {(s[a], s[b]) for s in built} == set(product(values[a], values[b]))


@pytest.mark.parametrize("prefix", ["gfx", "sm_"])
def test_each_language_has_every_pair_of_switches(prefix):
    built = [astuple(row.settings) for row in rows()]
    switches = [each[2:] for each in built if each[0].startswith(prefix)]
    for a, b in combinations(range(3), 2):
        assert len({(each[a], each[b]) for each in switches}) == 4


def test_the_file_that_spills_most_is_built_with_and_without_debug_info():
    names = {str(row) for row in rows()}
    assert "fattn-tile-f16.cu gfx942 -O3" in names
    assert "fattn-tile-f16.cu gfx1100 -O3 -g" in names


@pytest.mark.parametrize(
    ("planned", "is_worse"),
    [
        (STOCK, False),
        (replace(STOCK, registers=100), False),
        (replace(PLANNED, spill_bytes=20), True),
        (replace(PLANNED, occupancy=4.5), True),
    ],
)
def test_worse_is_more_spills_or_fewer_waves(planned, is_worse):
    missed = judge.missed_targets(
        [verdict(), verdict("", {"k": Change(STOCK, planned)})], []
    )
    assert missed == ["kernels that spill more or hold fewer waves: 1"] * is_worse


@pytest.mark.parametrize(
    ("line", "is_equal"),
    [
        (chosen(), True),
        (chosen(end=" [-Rpass=gepsink]"), True),
        (chosen("callee", end="; in kernel k"), True),
        (chosen("callee", end="; in kernel k [-Rpass=gepsink]"), True),
        (chosen("callee"), False),
        (chosen(figures=FIGURES.replace("96", "95")), False),
        (chosen(figures=FIGURES.replace("-> 0", "-> 4")), False),
        (chosen(figures=FIGURES.replace("7.5", "7")), False),
        (chosen(figures=FIGURES.partition(", occupancy")[0]), False),
    ],
)
def test_a_remark_must_give_both_objects_figures(line, is_equal):
    (remark,) = judge.remarks(f"remark: 3 accesses share 1 base\n{line}", KERNELS)
    assert remark.equals_object == is_equal


def test_two_remarks_in_a_hundred_may_differ():
    def missed(wrong):
        log = chosen() * (100 - wrong) + chosen("other") * wrong
        return judge.missed_targets([verdict(log)], [])

    assert missed(2) == []
    assert missed(3) == ["97 of 100 remarks equal the object, under 98%"]


def test_a_run_that_shows_nothing_misses_the_targets():
    idle = verdict("", {"k": Change(STOCK, STOCK)})
    expected = ["no kernel was changed", "no remark was given"]
    assert judge.missed_targets([idle], []) == expected
    failure = Failure("another", "clang failed")
    assert judge.missed_targets([verdict()], [failure]) == ["rows that failed: 1"]


def test_a_warning_that_stock_lacks_misses_the_targets():
    old = "a.cu:1:1: warning: unused\n"
    warnings = judge.new_warnings(old, f"{old}lld: warning: no ptxas\n")
    assert warnings == ["no ptxas"]
    missed = judge.missed_targets([verdict(warnings=warnings)], [])
    assert missed == ["the plugin warned"]


def test_both_objects_must_have_the_same_kernels():
    with pytest.raises(ToolError, match="only one of the objects has lost"):
        judge.changes({"k": STOCK, "lost": STOCK}, {"k": PLANNED})


def test_the_report_lists_what_is_wrong():
    text = report([verdict(kernels={"k": Change(PLANNED, STOCK)})], [])
    found = "registers 64 -> 96, spill bytes 0 -> 16, occupancy 7.5 -> 5"
    assert "| a row | 1 | 1 | 1 | 1 | 0 | 2.0 | 5.0 | 2.50 | 1.50 |" in text
    assert f"| a row | `k` | {found} |" in text
    assert f"| a row | `k` | {FIGURES} | {found} |" in text


@pytest.mark.parametrize("processor", ["gfx90a", "gfx942", "gfx1100"])
@pytest.mark.parametrize(
    ("clobbers", "lds", "threads"),
    [
        ("~{v167}", 4, 64),
        ("~{v63},~{a63}", 4, 256),
        ("~{s101}", 4, 64),
        ("~{v9}", 40000, 128),
        ("~{v100}", 20000, 1024),
    ],
)
def test_a_code_object_gives_the_figures_of_its_assembly(
    tmp_path, processor, clobbers, lds, threads
):
    ir = f"""
        @lds = addrspace(3) global [{lds} x i8] poison
        define amdgpu_kernel void @k(ptr %p) #0 {{
          %stack = alloca [24 x i8], addrspace(5)
          store volatile i8 0, ptr addrspace(5) %stack
          call void asm sideeffect "", "v,{clobbers}"(ptr addrspace(3) @lds)
          ret void
        }}
        attributes #0 = {{ "amdgpu-flat-work-group-size"="1,{threads}" }}"""
    llc = [llvm_tool("llc"), "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    expected = read_figures(processor, MachineCode(run(llc, stdin=ir).stdout))
    run([*llc, "-filetype=obj", "-o", tmp_path / "k.o"], stdin=ir)
    kernel = objects.read_code_object(tmp_path / "k.o")["k"]
    assert kernel.registers == expected.registers
    assert kernel.spill_bytes == expected.spill_bytes > 0
    assert waves.occupancy(processor, kernel) == expected.occupancy


SPILLING_CALLEE = """
static __device__ __noinline__ void callee(volatile float *p) {
  float live[64];
  _Pragma("unroll") for (int i = 0; i < 64; i++) live[i] = p[i];
  _Pragma("unroll") for (int i = 0; i < 64; i++) p[i] = live[63 - i];
}
extern "C" __global__ void caller(float *p) { callee(p); }
extern "C" __global__ __launch_bounds__(96) void bounded(float *p) {
  __shared__ volatile float tile[10000];
  tile[threadIdx.x] = *p;
}
__device__ void (*address_taken)(float *) = bounded;
"""


@pytest.mark.parametrize("rdc", [False, True])
def test_a_cubin_s_kernel_has_the_spills_of_its_callees(tmp_path, rdc):
    cuda, cubin = packages.whole_cuda(), tmp_path / "k.o"
    options = ["-O2", "--offload-arch=sm_90", "--offload-device-only", "-c"]
    options += ["-Xcuda-ptxas", "-v", "-Xcuda-ptxas", "-maxrregcount=32"]
    options += [f"--cuda-path={cuda}", *["-fgpu-rdc"] * rdc, "-x", "cuda", "-"]
    log = run([llvm_tool("clang"), *options, "-o", cubin], stdin=SPILLING_CALLEE).stderr
    if rdc:
        link = [cuda / "bin/nvlink", "-v", "-arch=sm_90", cubin]
        cubin = tmp_path / "linked.o"
        log += run([*link, "-o", cubin]).stderr
    kernels = objects.read_cubin(cubin, log, "sm_90")
    assert kernels.keys() == {"caller", "bounded"}
    caller, bounded = kernels["caller"], kernels["bounded"]
    assert (caller.registers, caller.threads) == (32, None)
    assert caller.spill_bytes > 0
    assert astuple(bounded)[1:4] == (0, 40000, 96)
    # Five blocks of three warps fit the shared memory, over four schedulers.
    assert waves.occupancy("sm_90", bounded) == 3.75


def test_a_plugin_that_is_off_fails_the_run(bench, folder, monkeypatch):
    monkeypatch.setenv("GEPSINK_OPTIONS", "off")
    options = [f"--plugin={PLUGIN}", "--json=out.json"]
    result = bench("whole-files", "--match=wkv.cu gfx1100", *options)
    assert result.returncode == 1
    assert "error: no kernel was changed" in result.stderr
    (row,) = json.loads((folder / "out.json").read_text())["rows"]
    assert len(row["kernels"]) == 4


def test_a_cost_is_held_to_the_target_of_its_kind():
    def is_met(row, *seconds):
        each = (Verdict(row, {}, [], [], Times(1, 1), Times(it, 1)) for it in seconds)
        (found,) = cost.costs(list(each))
        return found.is_met

    for processor in ("sm_90", "gfx942"):
        assert is_met(f"a.cu {processor} -O2", 1.2, 4.9)
        assert not is_met(f"a.cu {processor} -O2", 2.6)
        assert not is_met(f"a.cu {processor} -O2", 1, 5.1)
        assert is_met(f"streams.cu {processor} -O3", 1.25)
        assert not is_met(f"streams.cu {processor} -O3", 1.35)


def test_a_missed_target_fails_only_past_its_floor():
    missed, past = (cost.Cost("Cold, HIP", mean, 4, 1) for mean in (2.8, 3.3))
    assert (missed.is_met, missed.holds, past.holds) == (False, True, False)


def test_each_build_counts_with_its_quickest_run():
    def timed(row, *seconds):
        stock, cold, locked = (Times(it, 10 - it) for it in seconds)
        return Verdict(row, {}, [], [], stock, cold, {"Locked": locked})

    runs = [timed("a", 2, 5, 3), timed("b", 1, 1, 1), timed("a", 1, 6, 2)]
    assert cost.quickest(runs) == [timed("a", 1, 5, 2), timed("b", 1, 1, 1)]


def test_a_run_that_is_not_timed_writes_no_page(bench, folder):
    result = bench("whole-files", "--match=wkv", f"--page={folder / 'page.md'}")
    assert result.returncode == 2
    assert "--page needs all rows" in result.stderr
