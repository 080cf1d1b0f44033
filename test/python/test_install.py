"""Building and installing the plugin outside the checkout, as a user would."""

import os
import re
import shutil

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
