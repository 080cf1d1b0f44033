"""`cache=DIR`, and trials side by side."""

import os
import shutil
import subprocess

import pytest

from conftest import PLUGIN
from project import NAMES, install, wrap_ptxas
from tools import packages

BOTH = ("cache=a; cache", "report=report")


def hits(project, *parameters, **how):
    project.build(*BOTH, *parameters, **how)
    return sorted(name for name, is_hit in project.rows("cached").items() if is_hit)


@pytest.mark.parametrize("target", ["gfx942", "sm_90"])
def test_a_warm_build_says_and_makes_the_same(project, target):
    how = {"target": target, "flags": ["-Rpass=gepsink", "-Rpass-missed=gepsink"]}
    plain, said = project.build(**how), project.said
    assert "uses plan" in said
    for is_warm in (False, True):
        assert (project.build(*BOTH, **how), project.said) == (plain, said)
        assert set(project.rows("cached").values()) == {is_warm}


def test_a_warm_build_runs_no_ptxas_until_ptxas_changes(project):
    log = project.folder / "log"
    ptxas = wrap_ptxas(project, "echo >> log")
    hits(project, ptxas, target="sm_90")
    log.unlink()
    assert hits(project, ptxas, target="sm_90") == NAMES
    assert not log.exists()
    # This one gets no trial, so no ptxas is looked for on its behalf.
    assert hits(project, ptxas, "ptxas-options=-O1", target="sm_90") == ["wraps"]
    assert hits(project, wrap_ptxas(project, "true"), target="sm_90") == ["wraps"]


@pytest.mark.parametrize("flags", [[], ["-g"]])
def test_an_edit_misses_only_for_its_function(project, flags):
    hits(project, flags=flags)
    project.edit(
        "namespace tiles {", "KERNEL void first(int *p) { *p = 1; }\nnamespace tiles {"
    )
    project.edit("10 * i", "11 * i")
    assert hits(project, flags=flags) == NAMES[:2]


def test_whatever_a_decision_depends_on_is_in_the_key(project, tmp_path):
    hits(project)
    for parameter in ("trials=2", "assume-no-wrap", "assume-small-buffers"):
        assert not hits(project, parameter), parameter
    llvm = ["-mllvm", "-amdgpu-schedule-metric-bias="]
    for flags in (["-O3"], ["-g"], *([llvm[0], llvm[1] + n] for n in "12")):
        assert not hits(project, flags=flags), flags
    assert hits(project, "timeout=9", "skip=none", output="other.s") == NAMES
    project.config = f"--config={install(tmp_path)}/lib/gepsink-llvm22.cfg"
    assert hits(project) == NAMES
    (tmp_path / "lib/libgepsink-llvm22.so").write_bytes(PLUGIN.read_bytes() + b"new")
    shutil.rmtree(project.folder / "report")
    assert not hits(project)


def test_a_function_misses_when_its_caller_or_its_structs_change(project):
    project.source.write_text("""#include "launch.h"
        struct Pair { int a[5], b; };
        static __attribute__((device, noinline))
        int get(Pair *p, long i) { return p[i].b; }
        __attribute__((global))
        void caller(Pair *p, long i) { p->b = get(p, i) + 1; }""")
    hits(project)
    assert hits(project) == ["caller", "get"]
    for old, new in [("+ 1", "+ 2"), ("a[5]", "a[7]")]:
        project.edit(old, new)
        assert not hits(project)


def test_damaged_entries_and_failed_trials_are_misses(project):
    plain = project.build(*BOTH)
    entries = list(project.folder.glob("a; cache/*/*"))
    assert len(entries) == len(NAMES)
    for entry in entries:
        entry.write_text(entry.read_text().replace('"number":1', '"number":2')[:-1])
    assert project.build(*BOTH) == plain
    assert not any(project.rows("cached").values())

    shutil.rmtree(project.folder / "report")
    ptxas = wrap_ptxas(project, "[ -e works ] || exit 1")
    hits(project, ptxas, "only=*swizzle", target="sm_90", warns=True)
    (project.folder / "works").touch()
    assert not hits(project, ptxas, "only=*swizzle", target="sm_90")


def test_a_cache_that_cannot_be_written_is_one_warning(project):
    plain = project.build()
    assert project.build("cache=kernels.hip", warns=True) == plain
    assert project.said.count("can't write its cache to kernels.hip") == 1


def test_subfolders_that_fail_in_different_ways_are_one_warning(project):
    (project.folder / "c").mkdir()
    for number, digit in enumerate("0123456789abcdef"):
        # No file can be made in the first, whoever tries.
        target = ["/proc/self/fdinfo", "/dev/null"][number % 2]
        (project.folder / "c" / digit).symlink_to(target)
    kernels = (f"KERNEL void k{n}(int *p) {{ *p = {n}; }}\n" for n in range(24))
    project.edit("namespace tiles {", "".join(kernels) + "namespace tiles {")
    project.build("cache=c", "trials=0", warns=True)
    assert project.said.count("can't write its cache to c") == 1
    assert "partial" not in project.said


def test_the_cache_keeps_to_its_size(project):
    for digit in "0123456789abcdef":
        (project.folder / "c" / digit).mkdir(parents=True)
        (project.folder / "c" / digit / "old.gepsink-decision").write_bytes(
            bytes(2**16)
        )
    project.build("cache=c", "cache-size=1")
    written = [
        it for it in project.folder.glob("c/*/*") if not it.name.startswith("old")
    ]
    assert len(written) == len(NAMES)
    assert not any(it.with_name("old.gepsink-decision").exists() for it in written)


def test_parallel_builds_share_the_cache_and_the_report(project):
    commands = [
        project.command(*BOTH, flags=[f"-DROWS={n + 16}"], output=f"{n}.s")
        for n in range(6)
    ]
    builds = [subprocess.Popen(command, cwd=project.folder) for command in commands]
    assert [build.wait() for build in builds] == [0] * 6
    assert (
        project.gepsink("report", "report", "--json").stdout.count('"lock_symbol"') == 8
    )
    assert (project.folder / "4.s").read_text() == project.build()


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
def test_trials_overlap_only_with_a_token_of_the_jobserver(project):
    ptxas = wrap_ptxas(project, "echo + >> log; sleep 0.3; echo - >> log")
    os.mkfifo(project.folder / "tokens")
    tokens = os.open(project.folder / "tokens", os.O_RDWR | os.O_NONBLOCK)
    make = {"MAKEFLAGS": "-j2 --jobserver-auth=fifo:tokens"}

    def build():
        code = project.build(ptxas, "only=*<8>", target="sm_90", variables=make)
        log = (project.folder / "log").read_text()
        (project.folder / "log").unlink()
        return code, "+\n+" in log

    alone, overlaps = build()
    assert not overlaps
    os.write(tokens, b"x")
    assert build() == (alone, True)
    assert os.read(tokens, 9) == b"x"
    os.close(tokens)


def test_one_nvdisasm_lists_all_of_a_files_trials(project):
    ptxas, nvdisasm = (
        wrap_ptxas(project, "echo ptxas >> log"),
        project.folder / "nvdisasm",
    )
    nvdisasm.write_text(
        (project.folder / "ptxas").read_text().replace("ptxas", "nvdisasm")
    )
    nvdisasm.chmod(0o755)
    project.build(ptxas, "trials=1", *BOTH, target="sm_90")
    *first, last = (project.folder / "log").read_text().split()
    assert (set(first), last) == ({"ptxas"}, "nvdisasm")
    assert len(first) >= 4


@pytest.mark.parametrize("processor", ["sm_80", "sm_90"])
@pytest.mark.parametrize("ptxas_options", ["-O3", "-c"])
def test_raw_code_gives_the_figures_of_a_whole_cubin(project, processor, ptxas_options):
    project.edit(
        "  data[lane] = sum;",
        "  data[lane] = sum / *data + slow(data, lane / (long)sum);",
    )
    project.edit(
        "namespace tiles {",
        """static __attribute__((device, noinline)) float slow(float *p, long n) {
          __syncthreads();
          float sum = 0;
          for (long i = 0; i < n; ++i) sum += p[i ^ 64] * p[i * n];
          return sum;
        }
        namespace tiles {""",
    )
    parameters = [
        "report=report",
        wrap_ptxas(project, ""),
        f"ptxas-options={ptxas_options}",
        "only=*<8>",
    ]
    nvdisasm, real = project.folder / "nvdisasm", packages.nvidia_tools() / "nvdisasm"

    def figures(refused):
        nvdisasm.write_text(f'#!/bin/sh\n[ $1 != {refused} ] && exec "{real}" "$@"')
        nvdisasm.chmod(0o755)
        project.build(
            *parameters,
            target="sm_90",
            flags=["--no-offload-arch=all", f"--offload-arch={processor}"],
        )
        row = project.rows()["tiles::swizzle<8>"]
        assert row["tried"]
        return row["before"], row["after"], row["tried"]

    assert figures("--print-code") == figures("--binary")
