"""Building and installing the plugin outside the checkout, as a user would."""

import os
import re
import shutil
from pathlib import Path

import pytest

from conftest import PLUGIN, ROOT, run, succeed
from tools.toolchain import CACHE, LLVM_PREFIX, llvm_tool

CLANG = llvm_tool("clang")


pytestmark = pytest.mark.usefixtures("quick_builds")


def compile_example(clang, config):
    target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib"]
    example = ROOT / "examples/swizzle.cl"
    options = [f"--config={config}", "-O2", "-Rpass=gepsink", "-S", "-o", "-"]
    return succeed([clang, *target, *options, example])


@pytest.mark.parametrize(
    "programs", [False, pytest.param(True, marks=pytest.mark.slow)]
)
def test_a_release_archive_installs(repository, folder, programs):
    archive = succeed([repository / "ci/release", folder]).strip()
    succeed(["tar", "-xf", archive], cwd=folder)
    (script,) = folder.glob("gepsink-*/install")
    options = ["--prefix", "my prefix", *["--no-programs"] * (not programs)]
    succeed([script, *options, CLANG], cwd=folder)
    shutil.rmtree(script.parent)
    assert (folder / "my prefix/lib/gepsink/bin/gepsink-plan").exists() == programs
    config = folder / "my prefix/lib/gepsink-llvm22.cfg"
    assert "swizzle uses plan" in compile_example(CLANG, config)


@pytest.mark.slow
def test_a_git_url_installs_beside_another_version(repository, folder):
    clang_18 = shutil.which("clang-18") or CACHE / "llvm/18/bin/clang"
    script = shutil.copy(ROOT / "install", folder)
    source = [f"--from=file://{repository}", "--prefix", folder]
    succeed([script, *source, "--plugin", PLUGIN, CLANG])
    succeed([script, *source, clang_18])
    for clang, major in [(clang_18, 18), (CLANG, 22)]:
        config = folder / f"lib/gepsink-llvm{major}.cfg"
        assert "swizzle uses plan" in compile_example(clang, config)


@pytest.mark.slow
def test_cmake_fetches_and_builds_the_plugin(repository, folder):
    options = [f"-DCMAKE_C_COMPILER={CLANG}", f"-DGEPSINK_URL=file://{repository}"]
    succeed(["cmake", "-S", ROOT / "examples/cmake", "-B", folder, *options])
    assert succeed(["cmake", "--build", folder]).count("uses plan") == 1


@pytest.mark.parametrize("compiler", ["clang", "opt", "llc"])
def test_an_install_ends_with_what_a_kernel_gains(folder, compiler):
    options = ["--plugin", PLUGIN, "--prefix", folder, llvm_tool(compiler)]
    last = succeed([ROOT / "install", *options]).splitlines()[-1]
    gain = re.search(r"registers (\d+) -> (\d+),.* modelled time 0\.\d+ of", last)
    assert int(gain[2]) < int(gain[1])


def test_cmake_names_nvcc(folder):
    # CMake enables CUDA only with a whole toolkit, so this says what it would find.
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(Kernels LANGUAGES C)
        function(get_property result)
          set(${{result}} "C;CUDA" PARENT_SCOPE)
        endfunction()
        set(CMAKE_CUDA_COMPILER /cuda/bin/nvcc)
        set(CMAKE_CUDA_COMPILER_ID NVIDIA)
        set(CMAKE_CUDA_COMPILER_VERSION 12.8.93)
        add_subdirectory("{ROOT}" gepsink)
    """)
    result = run(["cmake", "-B", "build", f"-DCMAKE_C_COMPILER={CLANG}"], cwd=folder)
    assert result.returncode == 1
    cause = "the CUDA compiler is /cuda/bin/nvcc (NVIDIA 12.8.93)"
    assert cause in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such-clang"], "'no-such-clang' is not a program"),
        (["gcc"], "gcc' is not a clang"),
        (["--fast", CLANG], "unknown option '--fast'"),
        (["--from", "nowhere", CLANG], "'nowhere' is neither a file nor a git"),
        (["--llvm-config", "false", CLANG], "is LLVM 22, but none of these is an"),
        (["--plugin", ROOT / "README.md", CLANG], "can't load the plugin"),
    ],
)
def test_a_failed_install_says_why_and_leaves_no_file(folder, arguments, cause):
    result = run([ROOT / "install", "--prefix", folder, *arguments], cwd=folder)
    assert result.returncode == 2
    assert cause in result.stderr
    assert not [path for path in folder.rglob("*") if path.is_file()]


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


def try_install(folder, *arguments):
    """With a cargo that says how it was run, and fails."""
    stand_in(folder, "cargo", '[ "$1" = --version ] || { echo cargo ran; exit 1; }')
    variables = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    result = run([ROOT / "install", "--prefix", folder, *arguments], env=variables)
    return result.stderr, "cargo ran" in result.stdout


def test_all_that_is_missing_is_named_before_the_build(folder):
    stand_in(folder, "rustc", "echo rustc 1.63.0")
    said, has_built = try_install(folder, "--llvm-config", "false", CLANG)
    assert "Rust 1.88 or later" in said and "Install llvm-22-dev" in said
    assert not has_built


def test_a_library_that_only_the_programs_lack_is_named_before_the_build(folder):
    stand_in(folder, "c++", "case $1 in *zstd*) echo libzstd.a ;; *) echo /lib ;; esac")
    said, has_built = try_install(folder, CLANG)
    assert "install libzstd-dev (" in said.splitlines()[0] and has_built


def test_amds_compiler_takes_only_amds_headers(folder):
    version = "AMD clang version 22.0.0git (https://github.com/ROCm/llvm-project)"
    script = f'[ "$1" = --version ] && echo "{version}" || exec "{CLANG}" "$@"'
    clang = stand_in(folder, "amdclang", script)
    said, has_built = try_install(folder, clang)
    assert re.search("are upstream's.*rocm-llvm-dev.*amdrocm-llvm-devel", said)
    assert not has_built
    upstream = llvm_tool("llvm-config")
    script = f'[ "$1" = --version ] && echo 22.0.0git || exec "{upstream}" "$@"'
    stand_in(folder, "llvm-config", script)
    assert try_install(folder, clang)[1]


def test_a_command_without_its_programs_says_how_to_get_them(folder):
    plugin = shutil.copy(PLUGIN, folder)
    succeed([ROOT / "install", "--plugin", plugin, "--prefix", folder, CLANG])
    example = ROOT / "examples/fields.ll"
    for words in (["check", "--help"], [example], ["compare", example]):
        result = run([folder / "bin/gepsink", *words])
        said = result.stdout + result.stderr
        assert "libzstd-dev" in said and "Traceback" not in said, said


@pytest.mark.slow
@pytest.mark.skipif(
    os.geteuid() or not shutil.which("debootstrap"),
    reason="it needs root's debootstrap",
)
def test_the_readmes_commands_work_in_a_fresh_debian(repository, tmp_path):
    """It gets this machine's package sources, and Rust, which the README asks for."""
    target = ["apt-get", "indextargets", "--format", "$(RELEASE) $(REPO_URI)"]
    release, mirror = succeed([*target, "Label: Debian"]).split()[:2]
    succeed(["debootstrap", "--variant=minbase", release, tmp_path, mirror])
    toolchain = succeed(["rustc", "--print", "sysroot"]).strip()
    cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
    for source, place in {
        repository: "gepsink",
        toolchain: "rust",
        cargo_home: "root/.cargo",
        "/etc/apt": "etc/apt",
        "/etc/ssl": "etc/ssl",
    }.items():
        (tmp_path / place).mkdir(exist_ok=True)
        succeed(["cp", "-aL", "--remove-destination", f"{source}/.", tmp_path / place])
    (tmp_path / "etc/apt/apt.conf.d/99-bare").write_text(
        'APT::Get::Assume-Yes "true"; APT::Install-Recommends "false";'
    )
    block = re.search(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    script = f"""set -e; cd /gepsink; sudo() {{ "$@"; }}; apt-get update -qq
        {block[1].partition("ci/test")[0]}
        gepsink examples/fields.ll
        gepsink compare examples/fields.cl
        gepsink check examples/fields.cl"""
    path = "PATH=/root/.local/bin:/rust/bin:/usr/sbin:/usr/bin"
    inside = ["env", "-i", path, "HOME=/root", "CARGO_NET_OFFLINE=true", "bash", "-c"]
    enter = ["unshare", "--pid", "--fork", "--mount-proc", f"--root={tmp_path}"]
    said = succeed([*enter, *inside, script])
    assert "step uses plan" in said and "0 refuted" in said
    assert not re.search(r"\berror\b:|gepsink: warning|Traceback", said), said


@pytest.mark.slow
def test_the_build_names_a_missing_or_mismatched_llvm_config(folder):
    def check(*features, **variables):
        command = ["cargo", "check", "--locked", "--target-dir", folder, *features]
        result = run(command, cwd=ROOT, env=os.environ | variables)
        assert result.returncode != 0
        return result.stderr

    assert (
        f"needs the headers of LLVM 22, but {folder}/bin/llvm-config can't be run"
        in check(LLVM_SYS_221_PREFIX=str(folder))
    )
    assert (
        f"needs the headers of LLVM 19, but {LLVM_PREFIX}/bin/llvm-config is LLVM 22"
        in check("--features=llvm19", LLVM_SYS_191_PREFIX=str(LLVM_PREFIX))
    )
    assert "one LLVM at a time" in check("--features=llvm19,llvm20")
