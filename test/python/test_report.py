"""`report=DIR` and `gepsink report`, and the remarks' endings."""

import json
import math
import os
import re
import shutil

import pytest

from conftest import ROOT
from project import CLANG, NAMES, install

STORED = ROOT / "test/Inputs/stored"
OPENCL = ["-O2", "-nogpulib", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-S"]
HOSTILE = [
    "</script><script>document.title='owned'</script>",
    '"><img src=x onerror="document.title=`owned`">',
    "$rows ${script} &amp; \x1b[2J \u202e",
]


def test_one_table_has_each_function_and_processor(project):
    for target in ("gfx942", "sm_90"):
        project.build("report=report", target=target, flags=["-gline-tables-only"])
    text = project.gepsink("report", "report").stdout
    rows = json.loads(project.gepsink("report", "report", "--json").stdout)
    line = (
        project.source.read_text()
        .splitlines()
        .index("template <int N> KERNEL void swizzle(float *data) {")
        + 1
    )
    row = rf"tiles::swizzle<8> +kernels.hip:{line} +gfx942 +[a-z+]+ +"
    row += r"\d+ -> \d+ .* 0\.\d{3}"
    assert re.search(row, text), text
    assert re.search(r"wraps .* sm_90 .*\n    .*an index may wrap \(line \d+\)", text)
    assert "gfx942: 3 functions, 2 with a plan" in text
    times = [it["modelled_time"] or 1 for it in rows if it["target"] == "sm_90"]
    assert f"Modelled time of all: {math.prod(times) ** (1 / 3):.3f}" in text
    assert float(re.search(r"Trials took ([\d.]+) s", text)[1]) > 0
    assert sorted((it["name"], it["target"]) for it in rows) == [
        (name, target) for name in NAMES for target in ("gfx942", "sm_90")
    ]


def test_a_rebuild_replaces_its_files_records(project):
    project.build("report=report", "trials=0")
    project.build("report=report", "trials=0", flags=["-DWITHOUT_WRAPS"])
    assert sorted(project.rows()) == NAMES[:2]


def test_an_opencl_kernel_has_one_row_and_one_set_of_remarks(project):
    command = [
        CLANG,
        project.config,
        *OPENCL,
        ROOT / "examples/swizzle.cl",
        "-Rpass=gepsink",
        "-Rpass-missed=gepsink",
    ]
    said = project.run(command, GEPSINK_OPTIONS="report=report").stderr
    assert list(project.rows()) == ["swizzle"]
    remarks = [line for line in said.splitlines() if "remark:" in line]
    assert all(re.search(r"; on gfx942, in swizzle \[-Rpass", it) for it in remarks)
    assert len(set(remarks)) == len(remarks) > 0
    assert "__clang_ocl_kern_imp_" not in said
    project.gepsink("lock", "report", "-o", "k.lock")
    assert "warning" not in project.run(command, GEPSINK_OPTIONS="lock=k.lock").stderr


def test_a_shape_is_shown_only_in_the_sources_names(project):
    (project.folder / "k.cl").write_text("""
        kernel void far(global float *field, long width) {
          long row = __builtin_amdgcn_workitem_id_y();
          long column = __builtin_amdgcn_workitem_id_x();
          field[row * (width + 2) + column] =
            field[row * (width + 2) + column + 100000];
        }""")

    def shapes(*flags):
        command = [CLANG, project.config, *OPENCL, "k.cl", *flags]
        project.run(command, GEPSINK_OPTIONS="report=report;cache=cache")
        obstacles = project.rows("obstacles")["far"]
        return [it["shape"] for it in obstacles if it["kind"] == "OffsetTooLarge"]

    assert shapes("-fdiscard-value-names") == [None]
    assert shapes("-g") == ["field[?][width + 2]"]


def test_records_of_version_1_are_read(project):
    text = (STORED / "version-1.jsonl").read_text()
    (project.folder / "report").mkdir()
    (project.folder / "report/a.jsonl").write_bytes(
        ("\ufeff" + text + "\n").replace("\n", "\r\n").encode()
    )
    stored = {it["name"]: it for it in map(json.loads, text.splitlines())}
    assert project.rows() == stored
    assert "2 with a plan" in project.gepsink("report", "report").stdout


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('"version":1', '"version":2', "of version 2, from a newer release"),
        ('"cached":false}', '"cach', "is damaged"),
        ('"registers":', '"registers":"many","x":', "no valid before.registers"),
        ('"kernels"', '"colonels"', "no valid kernels"),
    ],
)
def test_a_bad_record_is_an_error_with_its_line(project, old, new, error):
    first, second, *_ = (STORED / "version-1.jsonl").read_text().splitlines()
    (project.folder / "a.jsonl").write_text(f"{first}\n{second.replace(old, new)}\n")
    result = project.gepsink("report", ".")
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(f"gepsink: error: a.jsonl:2: .*{error}.*\n", result.stderr)


def test_a_folder_without_records_says_how_to_get_some(project):
    assert "compile GPU code with report=." in project.gepsink("report", ".").stderr
    assert "none is not a folder" in project.gepsink("report", "none").stderr


def test_a_report_that_cannot_be_written_is_a_warning(project):
    project.build("report=kernels.hip", "trials=0", warns=True)
    assert "can't write its report to kernels.hip" in project.said


def test_install_keeps_a_command_that_is_not_its_own(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/gepsink").write_text("the wheel's")
    assert (install(tmp_path) / "bin/gepsink").read_text() == "the wheel's"


@pytest.fixture
def hostile(project):
    first = json.loads((STORED / "version-1.jsonl").read_text().splitlines()[0])
    (project.folder / "report").mkdir()
    for name, ratio in zip(HOSTILE, (0.9, 0.25, 0.5), strict=True):
        obstacle = dict.fromkeys(("kind", "message", "shape", "file"), name) | {
            "line": 1
        }
        texts = (
            "name",
            "kernel",
            "lock_symbol",
            "file",
            "target",
            "reason",
            "plan_name",
        )
        record = first | dict.fromkeys(texts, name)
        record |= {"modelled_time": ratio, "obstacles": [obstacle]}
        (project.folder / f"report/{ratio}.jsonl").write_text(json.dumps(record))
    return project


def test_names_cannot_steer_the_terminal(hostile):
    text = hostile.gepsink("report", "report").stdout
    assert HOSTILE[0] in text
    assert all(line.isprintable() and len(line) <= 160 for line in text.split("\n"))


@pytest.mark.skipif(not shutil.which("chromedriver"), reason="it needs Chromium")
def test_the_page_sorts_and_shows_hostile_names_as_text(hostile):
    from selenium import webdriver

    hostile.gepsink("report", "report", "--html", "page.html")
    options = webdriver.ChromeOptions()
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        browser.get((hostile.folder / "page.html").as_uri())

        def find(selector):
            return browser.find_elements("css selector", selector)

        def column(number):
            return [cell.text for cell in find(f"td:nth-child({number})") if cell.text]

        assert (browser.title, len(find("script")), find("img")) == (
            "gepsink report",
            1,
            [],
        )
        assert column(1) == [
            HOSTILE[1],
            r"$rows ${script} &amp; \x1b[2J \u202e",
            HOSTILE[0],
        ]
        bars = [bar.rect["width"] for bar in find("rect:not(.stock)")]
        assert bars[1] == pytest.approx(2 * bars[0], rel=0.02)
        for order in (["0.250", "0.500", "0.900"], ["0.900", "0.500", "0.250"]):
            find("th button")[8].click()
            assert column(9) == order
        find("input")[0].send_keys("IMG")
        assert column(9) == ["0.250"]
        assert browser.get_log("browser") == []

        record = json.loads((hostile.folder / "report/0.5.jsonl").read_text())
        long = dict.fromkeys(("name", "file", "reason"), "a" * 1200)
        figures = dict.fromkeys(record["before"], 12345)
        record |= long | {"before": figures, "after": figures, "bound_by": "arithmetic"}
        record |= {"target": "gfx9-4-generic", "plan_name": "share+rows+recompute16"}
        (hostile.folder / "a.jsonl").write_text(json.dumps(record))
        hostile.gepsink("report", ".", "--html", "page.html")
        browser.set_window_size(1280, 800)
        browser.refresh()
        page = "let e = document.documentElement; return e.scrollWidth - e.clientWidth"
        assert browser.execute_script(page) == 0
