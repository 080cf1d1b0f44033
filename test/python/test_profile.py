"""`gepsink report --profile` and `profile=FILE`, with each format of both profilers."""

import csv
import json
import re
import sqlite3

import pytest

from conftest import succeed
from gepsink._project import profile

# Of a hundred. A library's kernel has the rest.
TIMES = {"advect: lambda 2": 70, "advect: lambda 3": 16, "advect: lambda 1": 4}


def write_table(file, *rows):
    """As a spreadsheet saves it."""
    with file.open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream).writerows([*rows, []])


def trace(file, times):
    titles = ["Agent_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"]
    write_table(file, titles, *([1, f"{k}.kd", 5, 5 + t] for k, t in times.items()))


def statistics(file, times):
    demangled = [[succeed(["c++filt", k]).strip(), 2, t] for k, t in times.items()]
    write_table(file, ["NAME", "CALLS", "TotalDurationNs"], *demangled)


def rocpd(file, times):
    with sqlite3.connect(file) as database:
        database.executescript("""
            CREATE TABLE rocpd_kernel_dispatch (guid, kernel_id, start, "end");
            CREATE TABLE rocpd_info_kernel_symbol (guid, id, display_name);
        """)
        for number, (name, time) in enumerate(times.items()):
            insert = "INSERT INTO rocpd_{} VALUES (0, ?, ?{})".format
            database.execute(insert("kernel_dispatch", ", ?"), (number, 0, time))
            database.execute(insert("info_kernel_symbol", ""), (number, name))


def records(project, *options):
    result = project.gepsink("report", "report", "--json", *options)
    assert result.returncode == 0, result.stderr
    return {it["short_name"]: it for it in json.loads(result.stdout)}


@pytest.fixture
def times(lambdas):
    lambdas.build("report=report")
    built = records(lambdas)
    return {"gemm": 10} | {built[name]["kernel"]: time for name, time in TIMES.items()}


@pytest.mark.parametrize("write", [trace, statistics, rocpd])
def test_a_profile_sorts_the_report_and_picks_what_is_planned(lambdas, times, write):
    write(lambdas.folder / "a profile", times)
    built = records(lambdas, "--profile", "a profile")
    assert [(k, round(100 * it["share_of_time"])) for k, it in built.items()][:3] == [
        *TIMES.items()
    ]
    saved = sum(t * (1 - (built[k]["modelled_time"] or 1)) for k, t in TIMES.items())
    text = lambdas.gepsink("report", "report", "--profile", "a profile").stdout
    assert "of which 90.0% is in this report" in text
    assert f"a gain of {saved:.1f}%" in text and saved > 0

    lambdas.build("report=report", "profile=a profile")
    hot = {k for k, it in records(lambdas).items() if it["why"]["kind"] != "cold"}
    assert hot == {"advect: lambda 2", "advect: lambda 3"}


def test_a_lock_file_made_under_a_profile_needs_it_no_more(lambdas, times):
    trace(lambdas.folder / "p.csv", times)
    planned = lambdas.build("report=report", "profile=p.csv")
    lambdas.gepsink("lock", "report", "-o", "k.lock")
    assert lambdas.build("lock=k.lock") == planned != lambdas.build()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("none.csv", None, "cannot read the profile none.csv: No such file"),
        ("p.nsys-rep", "", "run nsys export"),
        ("p.csv", "Name,Calls\nk,1", "p.csv is damaged, or no .*lacks 'totaldur"),
        ("p.csv", "Name,Calls,TotalDurationNs\nk,1,long", "p.csv is damaged"),
        ("p.csv", "Name,Calls,TotalDurationNs\nk,1,1\nl,1,-1", "has no kernel's time"),
        ("p.csv", "hello", "p.csv is damaged|p.csv has no kernel's time"),
        ("p.db", "SQLite format 3\0", "p.db is damaged"),
    ],
)
def test_a_bad_profile_is_an_error_with_its_cause(project, name, text, cause):
    project.build("report=report", "trials=0")
    if text is not None:
        (project.folder / name).write_text(text)
    for result in (
        project.gepsink("report", "report", "--profile", name),
        project.run(project.command(f"profile={name}")),
    ):
        assert result.returncode == 1 and "Traceback" not in result.stderr
        assert re.search(f"error: .*({cause})", result.stderr), result.stderr


def test_another_programs_profile_is_refused(project):
    project.build("report=report", "trials=0")
    trace(project.folder / "p.csv", {"gemm": 10})
    said = project.gepsink("report", "report", "--profile", "p.csv").stderr
    assert "no kernel of p.csv is in the report" in said
    project.build("report=report", "profile=p.csv")
    said = project.gepsink("lock", "report", "-o", "k.lock").stderr
    assert "warning: The profile left out every function" in said


def test_the_loops_of_one_openmp_kernel_share_its_time(project):
    project.build("report=report")
    first, kernel = project.rows()["tiles::swizzle<8>"], "__omp_offloading_f_l1"
    same = {"kernels": [kernel], "modelled_time": 0.9}
    loops = [first | same | {"lock_symbol": kernel + it} for it in ("", "..a", "..b")]
    (project.folder / "a.jsonl").write_text("\n".join(map(json.dumps, loops)))
    trace(project.folder / "p.csv", {"__omp_offloading_1_2_f_l1": 10})
    assert "a gain of 10.0%" in project.gepsink("report", ".", "--profile=p.csv").stdout


SIGNATURES = {
    "a": "void go<256u, true, void f<int>(float const*)::'lambda'(int)>(A)",
    "b": "void go<256u, true, void f<int>(float const*)::'lambda0'(int)>(A)",
    "c": "void go<256u, true, void f<int>(float const*)::'lambda0'(long)>(A)",
    "d": "void (anonymous namespace)::k<1, 2>(int)",
    "e": "void (anonymous namespace)::k<2, 1>(int)",
    "f": "void (anonymous namespace)::k<2, -1>(int)",
    "_ZL1sv": "s()",
    "__omp_offloading_f_l7": "__omp_offloading_f_l7",
}


@pytest.mark.parametrize(
    ("name", "symbols"),
    [
        ("void go<256u, true, f<int>(float const*)::{lambda(long)#2}>(A)", "c"),
        (
            "void go<(int)256, (bool)1, f<int>()::[lambda(int) (instance 1)]>(T3)",
            "a",
        ),
        ("void go<256u, true, g<int>(float const*)::{lambda(int)#1}>(A)", ""),
        ("void <unnamed>::k<(int)2, (int)1>(int)", "e"),
        ("k", "d e f"),
        ("_ZL1sv.intern.9a3c", "_ZL1sv"),
        ("s() [clone .intern.9a3c] [clone .kd]", "_ZL1sv"),
        ("__omp_offloading_fd00_1a2b_f_l7", "__omp_offloading_f_l7"),
    ],
)
def test_a_kernel_is_found_under_any_demanglers_name(name, symbols):
    assert profile.Index(SIGNATURES.items()).symbols(name) == symbols.split()


def test_the_table_that_nsys_prints_is_read(tmp_path):
    titles = ["Time (%)", "Total Time (ns)", "Instances", "Name"]
    write_table(tmp_path / "p", ["Processing..."], titles, [100, 30, 3, "k(int, int)"])
    assert profile.read(tmp_path / "p") == (profile.NVIDIA, {"k(int, int)": (3, 30)})
