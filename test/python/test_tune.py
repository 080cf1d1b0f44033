"""`gepsink tune`, with a stand-in profiler whose times are the executor's."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from conftest import ROOT, succeed
from gepsink._program import GepsinkError
from gepsink._project import lock, profilers, rounds
from project import CLANG, HERE

AMD = "-O2 -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx942"
MPIRUN = "mpirun --allow-run-as-root --oversubscribe -n 2"
SOURCES = {"step": ROOT / "examples/fields.cl", "swizzle": ROOT / "examples/swizzle.cl"}


@pytest.fixture
def tune(project, monkeypatch):
    folder, lines = project.folder, ["set -e", "echo >> builds"]
    for name, source in SOURCES.items():
        succeed(
            [
                CLANG,
                *AMD.split(),
                "-S",
                "-emit-llvm",
                source,
                "-o",
                folder / f"{name}.ll",
            ]
        )
        lines.append(
            shlex.join(
                map(
                    str,
                    [CLANG, project.config, *AMD.split(), source, "-o", f"{name}.co"],
                )
            )
        )
    (folder / "build.sh").write_text("\n".join(lines))
    for name in profilers.PROFILERS:
        command = shlex.join(
            [sys.executable, "-B", str(HERE / "stand_in_profiler.py"), name]
        )
        (folder / name).write_text(
            f'#!/bin/sh\nPYTHONPATH="{ROOT}/bench" exec {command} "$@"'
        )
        (folder / name).chmod(0o755)
    monkeypatch.chdir(folder)

    def run_tune(*words, run="echo step swizzle", build="sh build.sh", **variables):
        options = ["--profiler=./rocprofv3", "--plans=2", "--repeats=2", *words]
        return project.gepsink(
            "tune", "--build", build, "--run", run, *options, **variables
        )

    return run_tune


def profile(program, command):
    return profilers.profile(program, command, {}, Path())


def pinned(project):
    return {
        key.symbol: pin.plan
        for key, pin in lock.read(project.folder / "gepsink.lock").items()
    }


def test_the_lock_file_builds_what_was_timed_and_noise_keeps_stock(tune, project):
    keep = ["--keep=step.co", "--keep=swizzle.co"]
    result = tune(*keep, SCALE=json.dumps({"swizzle": [1, 1, 1, 1, 9, 9, 9]}))
    assert result.returncode == 0, result.stderr
    assert "On The executor (gfx942)" in result.stdout
    assert re.findall(r"\] (.*): running", result.stderr) == [
        *["stock", "round 1", "round 2"],
        *["round 2", "round 1", "stock"],
    ]
    # The survey, three rounds, and the result.
    assert (project.folder / "builds").read_text().count("\n") == 5
    assert pinned(project)["swizzle"] == "stock"
    assert not (project.folder / "gepsink.lock.tuning").exists()

    def time(options):
        assert not project.run(["sh", "build.sh"], GEPSINK_OPTIONS=options).stderr
        return profile("./rocprofv3", "echo step").kernels["step"][1]

    shown = re.search(r"^step .* ([\d.]+)x", result.stdout, re.MULTILINE)[1]
    assert f"{time('off') / time('lock=gepsink.lock'):.3f}" == shown
    assert (
        1
        < float(re.search(r"^Sum .* ([\d.]+)x", result.stdout, re.MULTILINE)[1])
        < float(shown)
    )


def test_only_timed_lines_change_and_comments_stay(tune, project):
    project.run(["sh", "build.sh"], GEPSINK_OPTIONS="report=report;plan=0")
    project.gepsink("lock", "report", "-o", "gepsink.lock")
    file = project.folder / "gepsink.lock"
    *start, step, swizzle = file.read_text().splitlines()
    lines = [*start, "# On step", f"{step} # mine", swizzle.replace("stock", "share")]
    file.write_text("\n".join([*lines, f"unbuilt gfx942 narrow {'0' * 16}", ""]))
    before = file.read_text()
    edit = "grep -q meanwhile gepsink.lock || echo '# meanwhile' >> gepsink.lock"
    result = tune("--plans=1", "--keep=step.co", run=f"{edit}; echo step")
    assert result.returncode == 0, result.stderr
    plan = pinned(project)["step"]
    assert plan != "stock"
    tuned = step.replace("stock", plan) + " # mine; tuned on The executor"
    assert file.read_text() == before.replace(lines[-2], tuned) + "# meanwhile\n"
    assert f"changed: {lines[-2]}\n     to: {tuned}\n" in result.stderr
    assert "Not timed, and so left as locked: 1 function" in result.stdout


@pytest.mark.parametrize("profiler", profilers.PROFILERS)
def test_the_ranks_of_mpirun_are_merged(tune, project, profiler):
    project.run(["sh", "build.sh"], GEPSINK_OPTIONS="off")
    # As on another machine, a rank has neither this one's variables nor its /tmp.
    rank = "env -u GEPSINK_MARK TMPDIR=/none {profiler} sh -c"
    rank += " 'echo step $([ $OMPI_COMM_WORLD_RANK = 1 ] && echo $GEPSINK_MARK)'"
    variables = {"GEPSINK_MARK": "swizzle"}
    merged = profilers.profile(f"./{profiler}", f"{MPIRUN} {rank}", variables, Path())
    assert {k: it[0] for k, it in merged.kernels.items()} == {"step": 6, "swizzle": 3}


def test_a_tuning_under_mpirun_needs_the_profiler_inside(tune, project):
    options = ["--plans=1", "--keep=step.co"]
    result = tune(*options, run=f"{MPIRUN} sh -c '{{profiler}} sh -c \"echo step\"'")
    assert re.search(r"^step +6 ", result.stdout, re.MULTILINE), result.stderr
    assert pinned(project)["step"] != "stock" and "warning" not in result.stderr
    assert not list(project.folder.glob(".gepsink*"))
    outside = tune(*options, run=f"{MPIRUN} false")
    assert "sees no rank that mpirun starts on another machine" in outside.stderr


def test_a_plan_that_fails_the_test_is_dropped_and_named(tune, project):
    project.run(["sh", "build.sh"], GEPSINK_OPTIONS="report=report")
    bad = project.rows("plan_name")["step"]
    project.gepsink("lock", "report", "-o", "gepsink.lock")
    (project.folder / "step.co").rename(project.folder / "bad.co")
    test = "! cmp -s step.co bad.co"
    result = tune("--test", test, "--plans=1", run=f"{test} && echo step swizzle")
    assert result.returncode == 0, result.stderr
    dropped = re.findall(r"Dropped, .*: (\w+) .* with the plan (.*)\.", result.stdout)
    assert dropped == [("step", bad)]
    assert pinned(project)["step"] == "stock"
    assert project.run(["sh", "-c", test]).returncode == 0


def test_a_renamed_function_that_is_not_timed_keeps_its_line(tune, project):
    project.run(["sh", "build.sh"], GEPSINK_OPTIONS="report=report;plan=share")
    project.gepsink("lock", "report", "-o", "gepsink.lock")
    script = project.folder / "build.sh"
    script.write_text(script.read_text() + " -Dswizzle=shuffle")
    result = tune("--plans=1", "--keep=step.co", run="echo step")
    assert "left as locked: 1 function" in result.stdout, result.stderr
    assert (pinned(project)["shuffle"], "swizzle" in pinned(project)) == (
        "share",
        False,
    )


def test_a_programs_error_outlasts_the_progress_bar_of_nsys(tune, project):
    bar = r"\r[1/2] [==%d%%    ] profile.nsys-rep"
    (project.folder / "nsys").write_text(f"""#!/bin/sh
        echo out of memory >&2; echo "Generating '/tmp/a.qdstrm'"
        printf '{bar}' $(seq 100); printf '\\nGenerated:\\n\\t/a.nsys-rep\\n'; exit 3
    """)
    said = tune("--profiler=./nsys").stderr
    assert said.endswith("the run under nsys failed with status 3:\nout of memory\n")


def test_an_interrupted_tuning_resumes(tune, project):
    # The shell's parent is the profiler, whose parent is the tuner.
    stop = "kill -INT $(cut -d' ' -f4 /proc/$PPID/stat); sleep 60"
    run = f'if [ "$(cat runs)" = xxx ] && mkdir stopped; then {stop}; fi; echo step'
    first = tune("--plans=1", run=run)
    assert (first.returncode, "resumes" in first.stderr) == (130, True)
    assert "may have a trial's plans" in first.stderr
    assert not (project.folder / "gepsink.lock").exists()
    assert "other commands or options" in tune(run=run).stderr
    second = tune("--plans=1", run=run)
    assert re.findall(r"\[(\d)/4\] .*: running", second.stderr) == ["3", "4"]
    assert "Not launched, and so left stock: 1 function" in second.stdout
    assert pinned(project)["swizzle"] == "stock" != pinned(project)["step"]


@pytest.mark.parametrize(
    ("how", "error"),
    [
        ({"build": "[ -e builds ] || sh build.sh"}, "did not compile step again"),
        ({"build": "echo broken; false"}, "the build failed with status 1:\nbroken"),
        ({"run": "exit 3"}, "the run under rocprofv3 failed with status 3"),
        ({"test": "sleep 60"}, "no plan at all, the test hung"),
        ({"run": "true"}, "rocprofv3 saw no kernel run"),
        (
            {"test": "echo wrong; false"},
            "no plan at all, the test failed with status 1",
        ),
    ],
)
def test_a_failure_names_its_cause_and_writes_no_lock_file(tune, project, how, error):
    result = tune(f"--test={how.pop('test', '')}", "--timeout=1", **how)
    assert (result.returncode, error in result.stderr) == (1, True), result.stderr
    assert not (project.folder / "gepsink.lock").exists()


def test_both_profilers_formats_give_the_same_times(tune, project):
    project.run(["sh", "build.sh"], GEPSINK_OPTIONS="off")
    amd, nvidia = (
        profile(f"./{it}", "echo step swizzle") for it in profilers.PROFILERS
    )
    assert amd.kernels == nvidia.kernels
    assert amd.kernels["step"][0] == 3
    assert nvidia.gpu == ("The executor", "sm_90")


@pytest.mark.parametrize(
    ("built", "gpu", "runs"),
    [
        ("sm_70 sm_80 sm_90", "sm_86", "sm_80"),
        ("sm_90a sm_100", "sm_90", "sm_90a"),
        ("gfx90a gfx942", "gfx942", "gfx942"),
        ("gfx9-4-generic gfx9-generic gfx11-generic", "gfx1101", "gfx11-generic"),
        ("gfx1030 gfx1010 gfx942", "gfx1031", "gfx1030"),
        ("gfx1100 gfx942", "gfx1150", "gfx1100"),
        ("gfx9-4-generic gfx9-generic", "gfx942", "gfx9-4-generic"),
    ],
)
def test_only_the_code_that_the_gpu_runs_is_tuned(built, gpu, runs):
    assert rounds.running(built.split(), gpu) == {runs}


def test_an_override_names_the_code_that_runs_and_another_family_is_refused():
    command = "HSA_OVERRIDE_GFX_VERSION='9.0.10' ./app"
    assert rounds.running(["gfx908", "gfx90a"], "gfx908", command) == {"gfx90a"}
    with pytest.raises(GepsinkError, match="the GPU is gfx90a, but"):
        rounds.running(["gfx942"], "gfx90a")


def test_a_function_that_kernels_share_must_slow_none_of_them():
    def record(*kernels):
        return {"kernels": kernels, "plan_name": "share", "tried": []}

    (group,) = rounds.groups(
        {"a": record("a"), "b": record("b"), "f": record("a", "b")}, "ab", 4
    )
    stock, launches = {"a": [100, 101], "b": [10, 10]}, {"a": 1, "b": 1}
    for a, b, winner in [
        ([50, 51], [10, 10], 1),
        ([50, 51], [12, 12], 0),
        ([98, 100], [10, 10], 0),
    ]:
        assert rounds.winner(group, {0: stock, 1: {"a": a, "b": b}}, launches) == winner
