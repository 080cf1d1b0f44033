"""Hosts that are built as AMD's are, AMD's own libraries, and the vendors' headers."""

import os
import re
import shlex
import sys

import pytest

from conftest import PLUGIN, ROOT, run, succeed
from tools import packages
from tools.toolchain import llvm_tool

SOURCES = ROOT / "test/python/hosts"
CLANG, FIELDS = llvm_tool("clang"), ROOT / "examples/fields.cl"
AMD = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2"]
KERNELS = """
__global__ void swizzle(float *data) {
  size_t lane = threadIdx.x & 15;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < 20; ++i)
    sum += data[3 * (lane ^ (12 + 16 * i))];
  data[lane] = sum;
}
void launch(float *data) { swizzle<<<1, 64>>>(data); }
"""


def llvm_config(*options):
    return shlex.split(succeed([llvm_tool("llvm-config"), *options]))


def link(source, program, *options):
    flags = [*llvm_config("--cxxflags"), "-fuse-ld=lld", "-rdynamic", "-O0"]
    first = [option for option in options if str(option).startswith("-I")]
    command = [CLANG, "--driver-mode=g++", *first, *flags, SOURCES / source, *options]
    succeed([*command, "-o", program])
    return program


def static(*parts):
    options = ["--link-static", "--ldflags", "--libs", *parts]
    system = ["-lz", "-lzstd", "-Wl,--unresolved-symbols=ignore-all"]
    return [*llvm_config(*options), *system]


def archives(package, pattern):
    root = packages.debian_package(package, f"1:{llvm_config('--version')[0]}")
    return [f"-I{root}/usr/lib/llvm-22/include", *root.glob(f"usr/lib/*/lib/{pattern}")]


def lacks_the_c_api(program):
    return " LLVMBuildAdd\n" not in succeed(["nm", "-D", program])


@pytest.fixture
def kernel(folder):
    succeed([CLANG, *AMD, "-S", "-emit-llvm", FIELDS, "-o", folder / "k.ll"])
    return folder / "k.ll"


@pytest.fixture
def config(folder):
    succeed([ROOT / "install", "--plugin", PLUGIN, "--prefix", folder, CLANG])
    return f"--config={folder}/lib/gepsink-llvm22.cfg"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    parts = static("amdgpu", "passes", "plugins", "irreader", "bitwriter")
    return link("static_host.cpp", tmp_path_factory.mktemp("static") / "host", *parts)


def test_a_static_host_gives_the_code_of_a_shared_one(host, kernel):
    assert lacks_the_c_api(host)
    opt = [llvm_tool("opt"), "-S", f"-load-pass-plugin={PLUGIN}", kernel]
    planned = succeed([*opt, "-passes=gepsink"])
    assert succeed([host, PLUGIN, kernel]) == planned != succeed(opt)


@pytest.mark.parametrize(
    ("parameters", "processor", "message"),
    [
        ("lock=none", "gfx942", "cannot read the lock file none"),
        ("lock=k.lock", "gfx942", "it is not in the lock file"),
        ("cache=k.lock", "gfx942", "can't write its cache"),
        ("report=k.lock", "gfx942", "can't write its report"),
        ("", "gfx1250", "are not checked"),
    ],
)
def test_each_compilation_of_a_long_lived_host_is_told_once(
    host, folder, parameters, processor, message
):
    body = f'() "target-cpu"="{processor}" {{ ret void }}'
    lines = [f"define amdgpu_kernel void @{name}{body}" for name in "ab"]
    triple = 'target triple = "amdgcn-amd-amdhsa"'
    (folder / "k.ll").write_text("\n".join([triple, *lines]))
    (folder / "k.lock").write_text("gepsink-lock 1")
    command = [host, PLUGIN, "k.ll", "+", "k.ll", "k.ll"]
    variables = os.environ | {"GEPSINK_OPTIONS": parameters}
    assert succeed(command, cwd=folder, env=variables).count(message) == 3


@pytest.mark.slow
def test_a_static_clang_installs_and_gives_the_code_of_a_shared_one(folder):
    resources = succeed([CLANG, "-print-resource-dir"]).strip()
    options = [*archives("libclang-22-dev", "libclang[A-Z]*.a"), *static("all")]
    options = [option for option in options if "Polly" not in str(option)]
    options += [f'-DRESOURCES="{resources}"', SOURCES / "no_polly.cpp"]
    clang = link("static_clang.cpp", folder / "clang", *options)
    assert lacks_the_c_api(clang)
    said = succeed([ROOT / "install", "--plugin", PLUGIN, "--prefix", folder, clang])
    assert "gets the plan narrow" in said
    config = f"--config={folder}/lib/gepsink-llvm22.cfg"
    command = [*AMD, "-S", FIELDS, "-o", "-"]
    planned = succeed([CLANG, config, *command])
    assert succeed([clang, config, *command]) == planned != succeed([clang, *command])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["full", "thin"])
def test_a_static_lld_gives_the_code_of_a_shared_one(folder, kind):
    options = [*archives("liblld-22-dev", "none"), *archives("liblld-22", "liblld*.a")]
    options += static("all")
    options = [option for option in options if "Polly" not in str(option)]
    lld = link("static_lld.cpp", folder / "ld.lld", *options, SOURCES / "no_polly.cpp")
    assert lacks_the_c_api(lld)
    succeed([CLANG, *AMD, f"-flto={kind}", "-c", FIELDS, "-o", folder / "k.o"])

    def linked(linker, *options):
        words = ["-shared", "--plugin-opt=mcpu=gfx942", "k.o", "-o", "k.so", *options]
        succeed([linker, *words], cwd=folder)
        return succeed([llvm_tool("llvm-objdump"), "-d", "k.so"], cwd=folder)

    load = f"--load-pass-plugin={PLUGIN}"
    assert linked(lld, load) == linked(llvm_tool("ld.lld"), load) != linked(lld)


def headers_like_rocms(folder):
    """Upstream's, with what differs in the interface of ROCm 7.2's library."""
    include = folder / "include"
    succeed(["cp", "-rsL", llvm_config("--includedir")[0], include])

    def change(old, new, *substitutions):
        text = (include / old).read_text()
        for pattern, replacement in substitutions:
            text, count = re.subn(pattern, replacement, text)
            assert count, pattern
        (include / old).unlink()
        (include / new).write_text(text)

    change(
        "llvm/Plugins/PassPlugin.h",
        "llvm/Passes/PassPlugin.h",
        ("API_VERSION 2", "API_VERSION 1"),
        (r"bool \(\*PreCodeGenCallback\)[^;]*;", ""),
        (r"(?s)bool invokePreCodeGenCallback.*?\n  }", ""),
    )
    reader = "llvm/IRReader/IRReader.h"
    change(reader, reader, (r",\s*AsmParserContext \*\w+ = nullptr", ""))
    script = folder / "bin/llvm-config"
    script.parent.mkdir()
    script.write_text(f"""#!/bin/sh
        case $1 in
        --version) echo 22.0.0git ;;
        --includedir | --libdir) echo {shlex.quote(str(include))} ;;
        *) exec {llvm_tool("llvm-config")} "$@" ;;
        esac""")
    script.chmod(0o755)
    return include


@pytest.mark.slow
@pytest.mark.usefixtures("quick_builds")
def test_amds_own_llvm_takes_a_plugin_for_its_api_and_names_another(folder, kernel):
    include = headers_like_rocms(folder)
    variables = os.environ | {"LLVM_SYS_221_PREFIX": str(folder)}
    build = ["cargo", "build", "--release", "--locked", "--target-dir", folder]
    succeed(build, cwd=ROOT, env=variables)
    wheel = packages.wheel("rocm-llvm-python", "7.2.2.562.46")
    (library,) = wheel.rglob("librocmllvm.so")
    options = [f"-I{include}", library, f"-Wl,-rpath,{library.parent}"]
    host = link("static_host.cpp", folder / "host", *options)

    # A trial copies LLVM's own structs, so it takes the real headers.
    variables["GEPSINK_OPTIONS"] = "plan=narrow"
    planned = succeed([host, folder / "release/libgepsink.so", kernel], env=variables)
    assert (
        "getelementptr i8" in planned and "getelementptr i8" not in kernel.read_text()
    )
    refused = run([host, PLUGIN, kernel])
    assert refused.returncode == 1
    assert "needs a plugin built with the vendor's headers" in refused.stderr


@pytest.mark.slow
def test_hiprtc_needs_no_preload_and_hears_each_warning(folder):
    script = "source ci/env.sh && ci/setup 19 && cargo_for 19 build"
    succeed(["bash", "-c", script], cwd=ROOT)
    hip = packages.conda_environment("hip", "hip-runtime-amd=6.3.3")

    def registers(*options):
        command = [sys.executable, SOURCES / "hip_rtc.py", hip / "lib/libhiprtc.so"]
        succeed([*command, folder / "k.so", *options])
        notes = succeed([llvm_tool("llvm-readelf"), "--notes", folder / "k.so"])
        return int(re.search(r"\.vgpr_count: +(\d+)", notes)[1])

    plugin = ROOT / "target/llvm19/release/libgepsink.so"
    assert registers(f"-fpass-plugin={plugin}") < registers()

    (folder / "k.lock").write_text("gepsink-lock 1")
    twice = [sys.executable, SOURCES / "hip_rtc.py", hip / "lib/libhiprtc.so", "k.so"]
    for lock, message in {"k.lock": "not in the lock", "none": "cannot read"}.items():
        variables = os.environ | {"GEPSINK_OPTIONS": f"lock={lock}"}
        result = run([*twice, f"-fpass-plugin={plugin}"], cwd=folder, env=variables)
        assert result.stderr.count(message) == 2, result.stderr


def hip_options(folder):
    """CMake wants a package of the HIP run time, of which compiling needs nothing."""
    rocm = folder / "rocm"
    succeed(["cp", "-rs", packages.rocm(), rocm])
    package = rocm / "lib/cmake/hip-lang/hip-lang-config.cmake"
    package.parent.mkdir(parents=True)
    package.write_text("add_library(hip-lang::device INTERFACE IMPORTED)\n")
    flags = f"--rocm-path={shlex.quote(str(rocm))} -D__AMDGCN_WAVEFRONT_SIZE=64"
    return {
        "HIP_COMPILER": CLANG.with_name("clang++"),
        "HIP_COMPILER_ROCM_ROOT": rocm,
        "HIP_ARCHITECTURES": "gfx942",
        "HIP_FLAGS": f"{flags} -no-hip-rt -Rpass=gepsink",
    }


def cuda_options(compiler, monkeypatch):
    specifications = ["cuda-nvcc-impl=12.9", "cuda-cudart-dev=12.9"]
    specifications += ["cuda-cudart-static=12.9", "cuda-nvdisasm=12.9"]
    cuda = packages.conda_environment("nvcc", *specifications)
    options = {"CUDA_ARCHITECTURES": "90", "CUDA_COMPILER": cuda / "bin/nvcc"}
    if compiler == "clang":
        toolkit = cuda / "targets/x86_64-linux"
        for name in ("bin/ptxas", "bin/nvdisasm", "bin/fatbinary", "nvvm"):
            if not (toolkit / name).exists():
                (toolkit / name).symlink_to(cuda / name)
        (toolkit / "include/curand_mtgp32_kernel.h").touch()
        options["CUDA_COMPILER"] = CLANG.with_name("clang++")
        monkeypatch.setenv("CUDAToolkit_ROOT", str(toolkit))
        options["CUDA_FLAGS"] = f"--cuda-path={toolkit} -Rpass=gepsink"
    return options


@pytest.mark.slow
@pytest.mark.usefixtures("config")
@pytest.mark.parametrize("cuda", ["clang", "nvcc"])
def test_cmakes_hip_and_cuda_languages(tmp_path, folder, monkeypatch, cuda):
    (tmp_path / "k.cu").write_text(KERNELS)
    (tmp_path / "k.hip").write_text("#include <hip/hip_runtime.h>" + KERNELS)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(Kernels LANGUAGES HIP CUDA)
        find_package(GepSink REQUIRED)
        add_library(kernels OBJECT k.cu k.hip)
        target_link_libraries(kernels PRIVATE GepSink::Plugin)
    """)
    options = hip_options(tmp_path) | cuda_options(cuda, monkeypatch)
    options |= {"BUILD_TYPE": "Release", "PREFIX_PATH": folder}
    cmake = packages.conda_environment("cmake", "cmake=4") / "bin/cmake"
    words = [f"-DCMAKE_{name}={value}" for name, value in options.items()]
    said = succeed([cmake, "-G", "Ninja", "-B", "build", *words], cwd=tmp_path)
    assert ("the CUDA half of this project stays stock" in said) == (cuda == "nvcc")
    built = succeed([cmake, "--build", "build"], cwd=tmp_path)
    planned = re.findall(r"k\.(cu|hip):.*swizzle\w* uses plan", built)
    assert sorted(planned) == ["cu"] * (cuda == "clang") + ["hip"]
