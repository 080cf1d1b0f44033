"""bench/gpu/launch and the harness, on a mock of each vendor's driver."""

import json
import os
import re
import sys
from dataclasses import replace

import pytest

import mock_gpu
from conftest import ROOT, run
from gepsink._harness.job import Job, Variant
from gepsink._harness.outputs import difference, values
from gepsink._harness.results import Outcome, Result, spearman, spread
from gepsink._harness.workload import OUTPUT_BYTES, Snapshot, windows
from gpu import manifest
from launches.contents import encode
from launches.description import Launch, Pointer, Shared
from launches.shorthand import i32, listed, numbers, output, updated, zeros

pytestmark = pytest.mark.slow

# More than one period of the random numbers.
COUNT = 70_000
SCALE = Launch(
    (2, 3, 4),
    (5, 6, 7),
    {
        "x": numbers("fp32", COUNT, 1, 2),
        "y": output("fp32", COUNT),
        "n": i32(COUNT),
        "room": Shared(16),
    },
    shared_bytes=60_000,
    constants={"factor": listed("fp32", [2])},
)


def job(name, *words, launch=SCALE, **models):
    names = ["stock", "default", "plan=2"]
    variants = [Variant([n], w.encode()) for n, w in zip(names, words, strict=False)]
    variants[-1].models = models
    return Job(name, "scale", launch, variants)


def given(**arguments):
    return replace(SCALE, arguments={**SCALE.arguments, **arguments})


@pytest.fixture
def launch(folder):
    def run_kit(jobs, *options, target="sm_90", gpu=None, **variables):
        manifest.save(manifest.Kit(target, "LLVM 22", jobs), folder)
        variables = os.environ | mock_gpu.variables(gpu or target) | variables
        command = [sys.executable, ROOT / "bench/gpu/launch", folder, "--rounds=3"]
        return run([*command, *options], env=variables)

    return run_kit


def verdicts(result):
    return re.findall(r"\| (finite|agrees.*|FAILED.*) \|\n", result.stdout)


@pytest.mark.parametrize(("target", "shared_start"), [("sm_90", 1152), ("gfx942", 128)])
def test_it_times_warm_and_streamed_beside_the_models(launch, target, shared_start):
    jobs = [job("a", "slow", "quick", planner=0.4, warm=0.55, streamed=0.75)]
    result = launch(jobs, target=target, MOCK_TRACE="1")
    assert result.returncode == 0, result.stderr
    for text in (
        "Mock GPU, LLVM 22",
        "| a | stock again | - | 32 | 8 | 250.0 | 500.0 | 0.0% | 1.000 | 1.000 | - |",
        "| 125.0 | 375.0 | 0.0% | 0.500 | 0.750 | 0.550 | 0.750 | 0.400 | agrees |",
        "| default | warm | 1 | 0.500 | 0.500 | 0.500 | 1 | 0 |",
        "| executor | warm | 1 | 10.0% | - |",
        "| planner | warm | 1 | 20.0% | - |",
    ):
        assert text in result.stdout
    assert result.stderr.startswith(f"slow 2,3,4 5,6,7 60144 {shared_start} -nan\n")


def test_raw_times_and_clocks_are_written_in_turns(launch, tmp_path):
    raw = tmp_path / "raw"
    assert launch([job("a", "slow", "quick")], f"--raw={raw}").returncode == 0
    records = map(json.loads, (raw / "times.jsonl").read_text().splitlines())
    turns = [record for record in records if record.get("mode") == "warm"]
    a, b, c = "stock", "stock again", "default"
    assert [turn["variant"] for turn in turns] == [a, b, c, b, c, a, c, a, b]
    assert turns[0]["milliseconds"] == [0.25] * 4
    assert "clocks.sm" in (raw / "clocks.csv").read_text()


def test_a_wrong_plan_is_not_timed_and_spoils_no_other(launch):
    words = {
        "wrong": r"y has 7 where stock's has [23]\.\d+",
        "clobbers": "wrote to the input x",
        "overruns": "wrote outside y",
        "idle": "y has nan where",
    }
    result = launch([job(word, "slow", word, "quick") for word in words])
    assert result.returncode == 1
    for word, fault in words.items():
        assert re.search(
            rf"{word} \| default .* 8 (\| - )+\| FAILED: {fault}", result.stdout
        )
        assert re.search(rf"{word} \| plan=2 .* 0.500 .* agrees", result.stdout)


def test_nothing_is_compared_with_an_unusable_stock(launch):
    result = launch([job(word, word, "quick") for word in ("idle", "unsteady")])
    unusable = "FAILED: stock is unusable"
    assert verdicts(result) == [
        *("FAILED: wrote no finite value", unusable, unusable),
        *("finite", "FAILED: y has 1 where stock's has 0", unusable),
    ]
    assert "250.0" not in result.stdout


def test_a_buffer_whose_order_varies_is_compared_by_its_sum(launch):
    loose = given(y=zeros("fp32", COUNT, "unordered"))
    result = launch([job("a", "slow", "reversed", "idle", launch=loose)])
    *agreeing, last = verdicts(result)
    assert agreeing == ["finite", "agrees", "agrees in sum"]
    assert last.startswith("FAILED: y changes by 0, and stock's by 2")


@pytest.mark.parametrize(
    ("left", "fault"),
    [
        ([1002, 1001], None),
        ([1000, 1000], "y changes by 0, and stock's by 3"),
        ([1003, float("nan")], "y has 1 values that are not finite, not 0"),
    ],
)
def test_large_values_hide_no_fault_in_a_buffer_whose_order_varies(left, fault):
    snapshots = (
        Snapshot({"y": encode(each, "fp32")}, [])
        for each in ([1000, 1000], [1001, 1002], left)
    )
    assert difference({"y": zeros("fp32", 2, "unordered")}, *snapshots) == fault


def test_an_output_that_is_not_read_in_full_says_so(launch):
    large = given(y=output("fp32", OUTPUT_BYTES // 4 + 1))
    result = launch([job("a", "slow", launch=large)])
    assert "| agrees where sampled |" in result.stdout


def test_each_launch_starts_from_the_same_data(launch):
    in_place = given(x=Pointer("y"), y=updated("fp32", COUNT, 3, 3))
    result = launch([job("a", "slow", "quick", launch=in_place)], MOCK_TRACE="1")
    assert result.returncode == 0
    assert {line.split()[-1] for line in result.stderr.splitlines()} == {"3"}


def test_a_fault_a_crash_or_a_hang_loses_only_its_kernel(launch, folder):
    words = ("faults", "crashes", "hangs", "quick")
    result = launch([job(word, "slow", word) for word in words], "--timeout=3")
    assert result.returncode == 1
    assert verdicts(result)[2::3] == [
        "FAILED: CtxSynchronize failed: ILLEGAL_ADDRESS",
        "FAILED: its process ended with status 9",
        "FAILED: no end after 3 seconds",
        "agrees",
    ]
    assert '"hangs", "kind": "check"' in (folder / "times.jsonl").read_text()


def test_a_kernel_that_does_not_fit_the_gpu_fails(launch):
    result = launch([job("a", "slow", launch=replace(SCALE, shared_bytes=1 << 20))])
    assert result.returncode == 1
    assert result.stderr == "error: a: FuncSetAttribute failed: INVALID_VALUE\n"


@pytest.mark.parametrize(("lead", "is_late"), [("20", False), ("1000", True)])
def test_a_turn_that_waited_for_the_host_is_taken_again(launch, lead, is_late):
    result = launch([job("a", "slow")], MOCK_LEAD=lead)
    assert ("the host was late" in result.stdout) == is_late


def test_it_names_what_it_had_no_time_for(launch):
    jobs = [job(name, "slow") for name in ("x.a.k", "x.b.k", "x.c.k", "y.k")]
    result = launch(jobs, "--minutes=0", "--match=x.k")
    assert (result.returncode, len(verdicts(result))) == (1, 2)
    assert result.stderr == "error: --minutes=0 ran out before x.b.k, x.c.k\n"


@pytest.mark.parametrize(
    ("options", "more", "message"),
    [
        ([], {"gpu": "gfx942"}, "the kit is for sm_90, and Mock GPU is gfx942"),
        ([], {"MOCK_NO_DEVICE": "1"}, "no usable GPU: Init failed"),
        (["--match=nothing"], {}, "--match fits no kernel"),
        (["--rounds=0"], {}, "--rounds must be"),
        (["--minutes=nan"], {}, "--minutes must be"),
        (["--timeout=0"], {}, "--timeout must be"),
        (["--raw=/dev/null/raw"], {}, "Not a directory"),
    ],
)
def test_it_says_why_it_cannot_start(launch, options, more, message):
    result = launch([job("a", "slow")], *options, **more)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_it_needs_a_kit(folder):
    result = run([sys.executable, ROOT / "bench/gpu/launch", folder])
    assert result.returncode == 2 and "run bench/gpu/compile" in result.stderr


def test_a_large_buffer_is_read_from_its_first_byte_to_its_last():
    size = 12_000_000_004
    parts = windows(size, 1 << 20)
    assert parts[0][0] == 0 and sum(parts[-1]) == size
    assert sum(length for _, length in parts) == 1 << 20
    assert all(start % 4 == 0 for start, _ in parts)


@pytest.mark.parametrize("element", ["bf16", "fp16", "fp64", "i8", "i64"])
def test_values_are_read_as_launches_write_them(element):
    assert values(encode([-3, 0, 96], element), element) == (-3, 0, 96)


def test_the_ratio_compares_times_of_the_same_round():
    # The ratio of the medians is 1.
    stock, plan = (
        Outcome(None, milliseconds={"warm": t}) for t in ([2, 4, 8], [1, 8, 4])
    )
    assert Result("a", [stock, plan]).ratio(plan, "warm") == 0.5


def test_the_spread_ignores_an_outlier():
    assert spread([9, 10, 11, 8, 1000]) == pytest.approx(0.2)


def test_the_correlation_is_of_ranks():
    assert spearman([(1, 1), (2, 10), (3, 1000)]) == pytest.approx(1)
    assert spearman([(1, 5), (2, 5), (3, 5)]) is None
