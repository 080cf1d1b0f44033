"""Hosts that are built as AMD's are, AMD's own libraries, and the vendors' headers."""

import os
import re
import shlex
import sys

import pytest

from conftest import PLUGIN, ROOT, run, succeed
from gepsink._project import records
from tools import packages
from tools.toolchain import LLVM_PREFIX, llvm_tool

SOURCES = ROOT / "test/python/hosts"
CLANG, FIELDS = llvm_tool("clang"), ROOT / "examples/fields.cl"
AMD = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2"]
PLANNED_IN_23 = ["consecutive", "divide", "narrow", "traps", "vectors", "wraps"]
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


class Headers:
    """A copy of upstream's, for a library of AMD's, whose wheels have none."""

    def __init__(self, folder, prefix, version):
        self.folder, self.include = folder, folder / "include"
        succeed(["cp", "-rsL", prefix / "include", self.include])
        script = folder / "bin/llvm-config"
        script.parent.mkdir()
        script.write_text(f"""#!/bin/sh
            case $1 in
            --version) echo {version} ;;
            --includedir | --libdir) echo {shlex.quote(str(self.include))} ;;
            *) exec {llvm_tool("llvm-config")} "$@" ;;
            esac""")
        script.chmod(0o755)
        virtual = "  virtual TargetTransformInfo getTargetTransformInfo"
        self.change("Target/TargetMachine.h", (virtual, r"virtual void amds();\g<0>"))

    def write(self, name, text):
        (self.include / "llvm" / name).unlink(missing_ok=True)
        (self.include / "llvm" / name).write_text(text)

    def change(self, name, *substitutions):
        text = (self.include / "llvm" / name).read_text()
        for pattern, replacement in substitutions:
            text, count = re.subn(pattern, replacement, text, count=1)
            assert count, pattern
        self.write(name, text)

    def build(self, major, **variables):
        variables = os.environ | variables | {f"LLVM_SYS_{major}1_PREFIX": self.folder}
        cargo = ["cargo", "build", "--release", "--locked", f"--features=llvm{major}"]
        succeed([*cargo, "--target-dir", self.folder], cwd=ROOT, env=variables)
        return self.folder / "release/libgepsink.so"


@pytest.mark.slow
@pytest.mark.usefixtures("quick_builds")
def test_rocm_7_2s_llvm_runs_trials_and_names_a_plugin_for_another_api(folder, kernel):
    headers = Headers(folder, LLVM_PREFIX, "22.0.0git")
    headers.change(
        "Plugins/PassPlugin.h",
        ("API_VERSION 2", "API_VERSION 1"),
        (r"bool \(\*PreCodeGenCallback\)[^;]*;", ""),
        (r"(?s)bool invokePreCodeGenCallback.*?\n  }", ""),
    )
    parts = headers.include / "llvm"
    (parts / "Plugins/PassPlugin.h").replace(parts / "Passes/PassPlugin.h")
    headers.change("IRReader/IRReader.h", *[(r",\s*AsmParserContext[^,)]*", "")] * 2)
    headers.change("IR/DataLayout.h", ("std::string AddrSpaceName;", ""))
    plugin = headers.build(22)
    wheel = packages.wheel("rocm-llvm-python", "7.2.2.562.46")
    (library,) = wheel.rglob("librocmllvm.so")
    options = [f"-I{headers.include}", library, f"-Wl,-rpath,{library.parent}"]
    host = link("static_host.cpp", folder / "host", *options)

    variables = os.environ | {"GEPSINK_OPTIONS": f"report={folder}/report"}
    assert "gepsink.general" in succeed([host, plugin, kernel], env=variables)
    (record,) = records.read([folder / "report"])
    assert record["why"]["kind"] == "won"
    assert record["after"]["registers"] < record["before"]["registers"]
    refused = run([host, PLUGIN, kernel])
    assert refused.returncode == 1
    assert "needs a plugin built with the vendor's headers" in refused.stderr


@pytest.mark.slow
@pytest.mark.usefixtures("quick_builds")
def test_current_rocms_llvm_applies_a_plan(folder, kernel):
    """It is branched between 22 and 23. Its hash tables are not as in either's headers,
    so it can't run a trial here.
    """
    headers = Headers(folder, packages.llvm_23(), "23.0.0git")
    lists = [f"Config/{it}.def" for it in ("Targets", "AsmPrinters", "AsmParsers")]
    for name in ["Support/CommandLine.h", *lists]:
        headers.write(name, (LLVM_PREFIX / "include/llvm" / name).read_text())
    headers.change("IR/Module.h", (r"> GlobalScopeAsm;", r"\g<0> char Older[16];"))
    plugin = headers.build(23, CXXFLAGS="-O0 -DNDEBUG")
    wheel = packages.wheel("rocm-bindings-compiler", "10.0.0.0.1.2")
    library = wheel / "rocm/bindings/llvm/libLLVM.so"
    # The wheel lacks these two, and nothing is compressed.
    (folder / "version").write_text("AMDROCM_SYSDEPS_1.0 {};")
    for name in ("z", "zstd"):
        stub = [f"-Wl,--version-script={folder}/version", "-shared", "-xc", "/dev/null"]
        succeed([CLANG, *stub, "-o", folder / f"librocm_sysdeps_{name}.so.1"])
    options = [f"-I{headers.include}", "-DNDEBUG", "-DHEADERS_DIFFER", library]
    host = link("static_host.cpp", folder / "host", *options)

    path = f"{folder}:{library.parent}"
    variables = os.environ | {"LD_LIBRARY_PATH": path, "GEPSINK_OPTIONS": "plan=narrow"}
    planned = succeed([host, plugin, kernel], env=variables, timeout=60)
    assert "getelementptr i8" in planned
    assert "getelementptr i8" not in kernel.read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("quick_builds")
def test_llvm_23_installs_and_makes_the_plans_of_22(folder):
    """This build has no GPU's back end, so it runs no trial."""
    llvm = packages.llvm_23()
    variables = os.environ | {"CXX": str(llvm / "bin/clang++"), "CXXSTDLIB": "c++"}
    variables["RUSTFLAGS"] = f"-L{llvm}/lib/x86_64-unknown-linux-gnu"
    options = ["--no-programs", "--prefix", folder, llvm / "bin/clang"]
    succeed([ROOT / "install", *options], env=variables)
    hosts = {
        llvm / "bin/opt": folder / "lib/libgepsink-llvm23.so",
        llvm_tool("opt"): PLUGIN,
    }
    for name in PLANNED_IN_23:
        passes = ["-passes=gepsink<any-target;plan=narrow+guard>,verify"]
        options = [
            *passes,
            "-mtriple=x86_64",
            "-pass-remarks=gepsink",
            "-disable-output",
        ]
        text = (ROOT / f"test/arithmetic/{name}.ll").read_text()
        text = re.sub(r"amdgpu_kernel|target-cpu", "", text)
        newer, usual = (
            succeed([opt, f"-load-pass-plugin={plugin}", *options], input=text)
            for opt, plugin in hosts.items()
        )
        remarks = [re.findall("remark: .*", it) for it in (newer, usual)]
        assert remarks[0] == remarks[1] != []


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
