"""The scorer's optional reports."""

import json
import re

import pytest

import kernels
from gepsink._kernels.figures import Figures
from scoring import measure
from scoring.overhead import SMALLEST_SHARE, Overhead, Usage, print_overhead
from scoring.scorer import Scorer
from tools import memo


@pytest.fixture
def corpus(folder):
    amdgpu = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    for name in ("red.file.one", "red.file.two", "dark-blue.one"):
        (folder / f"{name}.ll").write_text(amdgpu)
    (folder / "red.three.ll").write_text(kernels.ir("nvptx64-nvidia-cuda", "sm_90"))
    return folder


def groups(result):
    return re.findall(r"^== (.*), all: (\d+) kernels", result.stdout, re.MULTILINE)


def test_the_plain_report_has_no_sources_and_no_overhead(score, corpus):
    result = score("--passes=no-op-function", corpus)
    assert groups(result) == [("gfx942", "3"), ("sm_90", "1")]
    assert "peak memory" not in result.stdout


def test_by_source_adds_a_report_for_each_source(score, corpus):
    assert groups(score("--passes=no-op-function", "--by-source", corpus)) == [
        ("gfx942", "3"),
        ("gfx942, dark-blue", "1"),
        ("gfx942, red", "2"),
        ("sm_90", "1"),
        ("sm_90, red", "1"),
    ]


def test_overhead_is_measured_on_both_targets(score, corpus):
    report = corpus / "report.json"
    result = score(
        "--passes=gvn", "--overhead", "--match=one|three", "--json", report, corpus
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("opt peak memory / stock compile-and-measure") == 2
    for kernel in json.loads(report.read_text())["kernels"]:
        assert all(usage["peak_kilobytes"] for usage in kernel["overhead"].values())


def overhead(opt_seconds, opt_kilobytes):
    return Overhead(
        opt=Usage(opt_seconds, opt_kilobytes),
        no_op=Usage(1, 50),
        llc=Usage(10, 80),
        stock=Usage(20, 100),
    )


def test_overhead_is_summed_up_by_geomean_and_maximum(capsys):
    print_overhead([overhead(2, 100), overhead(5, 400)])
    assert capsys.readouterr().out.splitlines() == [
        "opt time beyond no-op-function / stock llc time: geomean 20.0%, max 40.0%",
        "opt time / stock compile-and-measure: geomean 0.16, max 0.25",
        "opt peak memory / stock compile-and-measure: geomean 2.00, max 4.00",
    ]


def test_a_pipeline_that_beats_the_no_op_has_the_smallest_share():
    assert overhead(0.9, 100).share_of_llc == SMALLEST_SHARE


def test_worse_fails_the_run_only_on_request(score, folder):
    """reg2mem puts the counter in scratch memory. Unrolling only adds instructions."""
    (folder / "loop.ll").write_text(kernels.UNROLLABLE)
    assert score("--passes=reg2mem", folder).returncode == 0
    assert score("--passes=loop-unroll", "--fail-on-worse", folder).returncode == 0
    result = score("--passes=reg2mem", "--fail-on-worse", folder)
    assert result.returncode == 1
    assert "loop.ll is WORSE on gfx942" in result.stderr


@pytest.fixture
def compiled(folder, monkeypatch):
    """The modules that are compiled, with a cache that starts empty."""
    modules, real = [], measure.timed_llc
    monkeypatch.setattr(memo, "CACHE", folder)
    monkeypatch.setattr(
        measure, "timed_llc", lambda ir, to: modules.append(ir) or real(ir, to)
    )
    return modules


def test_equal_ir_is_compiled_once(folder, compiled):
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    (folder / "k.ll").write_text(ir.replace("  ret", "  %dead = add i32 1, 2\n  ret"))
    for passes in ("verify", "dce", "adce"):
        Scorer(None, passes).score(folder / "k.ll")
    assert ["%dead" in ir for ir in compiled] == [True, False]


def test_cached_code_is_read_anew(compiled, monkeypatch) -> None:
    ir = kernels.ir("amdgcn-amd-amdhsa", "gfx942")
    assert measure.measure_stock(ir).registers != 99
    monkeypatch.setattr(measure, "read_figures", lambda *_: Figures(99, 0, 1, 1, 0))
    assert measure.measure_stock(ir).registers == 99
    assert len(compiled) == 1
