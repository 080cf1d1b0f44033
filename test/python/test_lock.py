"""`gepsink lock`, `lock=FILE`, `only=` and `skip=`."""

import json
import shutil

import pytest

from conftest import PLUGIN, ROOT
from gepsink._project import lock
from project import CLANG, NAMES, Project, options

STORED = ROOT / "test/Inputs/stored"


def lock_it(project, *parameters, **how):
    code = project.build("report=report", *parameters, **how)
    result = project.gepsink("lock", "report", "-o", "k.lock")
    assert result.returncode == 0, result.stderr
    return code


@pytest.mark.parametrize("target", ["gfx942", "sm_90"])
def test_a_locked_build_makes_the_same_code_with_no_ptxas(project, target):
    planned = lock_it(project, target=target)
    assert (
        project.build("lock=k.lock", "ptxas=/no/ptxas", "report=report", target=target)
        == planned
    )
    assert planned != project.build("off", target=target)
    assert not any(project.rows("tried").values())


def test_the_file_is_sorted_and_the_same_from_any_folder_with_any_debug_information(
    project, tmp_path
):
    lock_it(project)
    other = Project(project.prefix, tmp_path)
    other.edit("namespace tiles {", "\n\nnamespace tiles {")
    other.build("lock=" + str(project.folder / "k.lock"), flags=["-g"])
    lock_it(other)
    text = (project.folder / "k.lock").read_text()
    assert (tmp_path / "k.lock").read_text() == text
    lines = text.splitlines()[2:]
    assert lines == sorted(lines)
    assert sorted(line.partition("# ")[2] for line in lines) == NAMES


def test_a_changed_function_is_stock_with_one_warning_whose_advice_works(project):
    lock_it(project, "assume-no-wrap")
    file = project.folder / "k.lock"
    first = file.read_text().splitlines()[-1]
    by_hand = first.replace(first.split()[2], "stock")
    file.write_text(file.read_text().replace(first, by_hand))
    project.edit("10 * i", "11 * i")
    locked = ("assume-no-wrap", "lock=k.lock", "report=report")
    project.build(*locked, warns=True)
    (warning,) = [line for line in project.said.splitlines() if "warning:" in line]
    assert "leaves wraps stock" in warning and "it has changed" in warning
    assert (
        "refresh in GEPSINK_OPTIONS, and run: gepsink lock report -o k.lock" in warning
    )
    assert project.rows("plan")["wraps"] == 0
    assert (
        "rebuild with refresh"
        in project.gepsink("lock", "report", "-o", "k.lock").stderr
    )

    refreshed = lock_it(project, *locked[:2], variables={"GEPSINK_OPTIONS": "refresh"})
    assert project.rows("plan")["wraps"] > 0
    assert by_hand in file.read_text()
    assert project.build(*locked) == refreshed


# The first plan equals stock there, and NVPTX does not have the second.
@pytest.mark.parametrize(
    ("target", "plan"), [("gfx942", "flags"), ("sm_90", "narrow+guard")]
)
def test_a_line_whose_plan_makes_no_edits_is_refreshed(project, target, plan):
    planned = lock_it(project, "plan=1", target=target)
    file = project.folder / "k.lock"
    line = file.read_text().splitlines()[-1]
    file.write_text(file.read_text().replace(line, line.replace(line.split()[2], plan)))
    project.build("lock=k.lock", "report=report", target=target, warns=True)
    assert f"plan {plan} makes no edits in it. To refresh" in project.said
    said = project.gepsink("lock", "report", "-o", "k.lock", "--overwrite").stderr
    assert f"{plan}, which makes no edits" in said and plan in file.read_text()
    refreshed = lock_it(project, "trials=1", "lock=k.lock", "refresh", target=target)
    assert project.rows("tried")["tiles::swizzle<8>"]
    assert project.build("lock=k.lock", target=target) == refreshed == planned


def test_another_promise_is_a_change(project):
    lock_it(project)
    assert project.build("lock=k.lock", "assume-no-wrap", warns=True) == project.build(
        "off"
    )


def test_lines_for_other_processors_stay(project):
    lock_it(project, target="sm_90")
    shutil.rmtree(project.folder / "report")
    lock_it(project)
    assert {key.processor for key in lock.read(project.folder / "k.lock")} == {
        "gfx942",
        "sm_90",
    }


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n"])
def test_a_file_of_version_1_reads_however_it_was_saved(project, end):
    text = "\ufeff" + (STORED / "version-1.lock").read_text().replace("\n", end)
    (project.folder / "k.lock").write_bytes(text.encode())
    assert lock.read(project.folder / "k.lock") == lock.read(STORED / "version-1.lock")
    result = project.gepsink(STORED / "gain.ll", "--lock=k.lock", "--json")
    assert (result.stderr, result.returncode) == ("", 0)
    (row,) = json.loads(result.stdout)
    assert (row["plan_name"], row["why"]) == ("share+rows", {"kind": "locked"})


def test_a_file_of_version_1_still_fits_the_source_that_it_was_made_from(project):
    text = (STORED / "kernels.hip").read_text()
    project.source.write_text(text.replace("../../flows/Inputs/", ""))
    project.build(f"lock={STORED}/version-1.lock", "report=report")
    plans = dict(zip(NAMES, ["share+rows", "share+rows", "stock"], strict=True))
    assert project.rows("plan_name") == plans


def test_any_symbol_survives_the_file(folder):
    pins = lock.read(STORED / "version-1.lock")
    assert pins[lock.Key('a "b" #c', "sm_90", "0123456789abcdef")].plan == "narrow"
    pins |= {
        lock.Key(it, "sm_90", "0" * 16): lock.Pin("stock", "x")
        for it in ("#", "\n", "é", "")
    }
    lock.write(folder / "k.lock", pins)
    assert lock.read(folder / "k.lock") == pins


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("gepsink-lock 2\nnew", "k.lock:1: it is of version 2, from a newer release"),
        ("\nint main() {}", "k.lock:2: a lock file starts with 'gepsink-lock 1'"),
        ("gepsink-lock 1\n<<<<<<< HEAD", "k.lock:2: a line has a symbol, a processor"),
        (
            'gepsink-lock 1\n"\\x" sm_90 stock ' + "0" * 16,
            "k.lock:2: its quoted symbol",
        ),
        (
            f"gepsink-lock 1\nk sm_90 stock {'0' * 16}\nk sm_90 share {'0' * 16}",
            "k.lock:3: an earlier line gives",
        ),
    ],
)
def test_a_bad_file_is_an_error_with_its_line_and_is_not_overwritten(
    project, text, error
):
    project.build("report=report", "trials=0")
    (project.folder / "k.lock").write_text(text)
    build = project.run(project.command("lock=k.lock"))
    for result in (build, project.gepsink("lock", "report", "-o", "k.lock")):
        assert result.returncode == 1
        assert result.stderr.count(error) == 1
    assert (project.folder / "k.lock").read_text() == text


def test_a_missing_file_is_an_error(project):
    result = project.run(project.command("lock=none"))
    assert result.returncode == 1
    assert "cannot read the lock file none" in result.stderr


def test_a_link_of_many_modules_warns_once(project):
    (project.folder / "k.lock").write_text("gepsink-lock 1")
    for name in "ab":
        source = f"kernel void {name}(global int *p) {{ *p = 1; }}"
        (project.folder / f"{name}.cl").write_text(source)
    words = [CLANG, "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2"]
    words += ["-flto=thin", "-Xlinker", f"--load-pass-plugin={PLUGIN}", "a.cl", "b.cl"]
    said = project.run(words, GEPSINK_OPTIONS="lock=k.lock").stderr
    assert said.count("it is not in the lock file") == 1


def test_a_device_link_takes_the_files_that_its_objects_were_compiled_with(project):
    project.edit("KERNEL void wraps(", "static KERNEL void wraps(")
    project.edit("  *data = sum;\n}", "  *data = sum;\n}\nauto *used = wraps;")
    clang = [CLANG, project.config, "-O2", "--offload-arch=gfx942"]
    clang += ["-fgpu-rdc", "--offload-device-only"]

    def link(cuid, *parameters):
        first = [
            "-nogpuinc",
            "-nogpulib",
            "-c",
            "--gpu-bundle-output",
            f"-cuid={cuid}",
            "kernels.hip",
            "-o",
            "k.o",
        ]
        for words in (
            first + options(*parameters),
            ["--hip-link", "k.o", "-o", "k.co"],
        ):
            result = project.run([*clang, *words])
            assert (result.returncode, result.stderr) == (0, "")

    link("one", "report=report", "assume-no-wrap")
    plans = project.rows("plan_name")
    assert sorted(plans) == NAMES and "stock" not in plans.values()
    project.gepsink("lock", "report", "-o", "k.lock")
    link("two", "report=report", "assume-no-wrap", "lock=k.lock")
    assert project.rows("plan_name") == plans
    assert not any(project.rows("tried").values())


@pytest.mark.parametrize(
    ("parameters", "planned"),
    [
        (["only=tiles::swizzle"], NAMES[:2]),
        (["only=*<8>", "only=_Z5wrapsPfj"], NAMES[1:]),
        (["skip=tiles::*"], NAMES[2:]),
        (["only=*zz*", "skip=*<1?>"], NAMES[1:2]),
        (["only=swizzle"], []),
    ],
)
def test_globs_pick_functions(project, parameters, planned):
    project.build(
        "report=report",
        "assume-no-wrap",
        "plan=1",
        *parameters,
        flags=["-Rpass-missed=gepsink"],
    )
    assert (
        sorted(name for name, plan in project.rows("plan").items() if plan) == planned
    )
    assert project.said.count("only or skip leaves it out") == len(NAMES) - len(planned)


def test_a_bad_glob_is_named(project):
    assert (
        "malformed glob in 'only=[a'" in project.run(project.command("only=[a")).stderr
    )


@pytest.mark.parametrize("name", ["cache", "report", "lock"])
def test_source_code_cannot_name_a_file(project, name):
    project.edit(
        "KERNEL void wraps",
        f'__attribute__((annotate("gepsink<{name}=x>"))) KERNEL void wraps',
    )
    assert (
        f"{name} can't be set for one function" in project.run(project.command()).stderr
    )


def test_a_struct_without_a_name_has_a_lasting_fingerprint(project):
    def fingerprint(member):
        (project.folder / "k.ll").write_text(f"""%0 = type {{ [4 x %1], i8 }}
            %1 = type {{ {member} }}
            define amdgpu_kernel void @k(ptr %p, i64 %i) {{
              %to = getelementptr %0, ptr %p, i64 %i
              store i8 0, ptr %to
              ret void
            }}""")
        project.gepsink("k.ll", "--processor=gfx942", "--plan=0", "--report=report")
        return project.rows("fingerprint")["k"]

    assert fingerprint("i32") == fingerprint("i32") != fingerprint("i64")
