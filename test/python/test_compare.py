"""The side-by-side comparison of a file's kernels."""

import re

import pytest

import kernels
from gepsink._kernels.ir import kernel_symbols
from tools.toolchain import llvm_tool, run

TARGETS = ("gfx942", "sm_90")


def tables(result):
    """Map each table's title to its rows of (stock, gepsink)."""
    found = {}
    for table in result.stdout.strip().split("\n\n"):
        rows = re.findall(r"^  (\w[a-z ]+?) +([\d.]+) +([\d.]+)", table, re.MULTILINE)
        found[table.partition("\n")[0]] = {
            name: (float(stock), float(candidate)) for name, stock, candidate in rows
        }
    return found


def titles(*names):
    return {f"{name} on {target}" for name in names for target in TARGETS}


def test_the_example_loses_its_spills_on_both_targets(ci):
    result = ci("compare")
    assert result.returncode == 0, result.stderr
    assert tables(result).keys() == titles("quantized_matmul")
    for table in tables(result).values():
        assert {"registers", "spill bytes", "occupancy", "instructions"} <= set(table)
        stock, candidate = table["registers"]
        assert stock > 128
        assert candidate <= stock
        stock, candidate = table["spill bytes"]
        assert stock > candidate == 0


@pytest.mark.parametrize(
    ("suffix", "source", "names"),
    [
        ("cl", kernels.OPENCL, ["first", "second"]),
        ("cu", kernels.CUDA, ["twice<float>", "copy"]),
        (
            "hip",
            f"#include <hip/hip_runtime.h>{kernels.CUDA}",
            ["twice<float>", "copy"],
        ),
    ],
    ids=["opencl", "cuda", "hip"],
)
def test_every_kernel_gets_a_table_for_each_target(
    compare, folder, suffix, source, names
):
    (folder / f"my kernels.{suffix}").write_text(source)
    result = compare(f"my kernels.{suffix}")
    assert result.returncode == 0, result.stderr
    assert tables(result).keys() == titles(*names)


def test_options_reach_clang_and_includes_are_found_beside_the_file(compare, folder):
    (folder / "body.h").write_text("kernel void NAME(global int *p) { *p = 1; }")
    (folder / "k.cl").write_text('#include "body.h"')
    result = compare("k.cl", "--", "-DNAME=chosen", "-cl-std=CL2.0")
    assert tables(result).keys() == titles("chosen"), result.stderr


@pytest.mark.parametrize("file", ["k.ll", "k.bc"])
@pytest.mark.parametrize(
    ("triple", "cpu", "target"),
    [
        ("amdgcn-amd-amdhsa", "gfx90a", "gfx90a"),
        ("amdgcn-amd-amdhsa", None, "gfx942"),
        ("nvptx64-nvidia-cuda", None, "sm_90"),
    ],
)
def test_ir_is_compiled_for_its_own_target(compare, folder, file, triple, cpu, target):
    (folder / "k.ll").write_text(kernels.ir(triple, cpu))
    run([llvm_tool("llvm-as"), folder / "k.ll"])
    result = compare(file)
    assert tables(result).keys() == {f"store on {target}"}, result.stderr


@pytest.mark.parametrize(
    ("name", "text", "status", "message"),
    [
        ("absent.cl", None, 2, "absent.cl is not a file"),
        ("k.txt", "", 2, "must end in one of .cl, .cu, .hip, .ll, .bc"),
        ("k.cl", "\nkernel void k() { oops; }", 1, "k.cl:2:19: error:"),
        ("k.cl", "", 1, "defines no kernel"),
        ("k.ll", "nonsense", 2, "expected top-level entity"),
        ("k.ll", 'target triple = "x86_64-linux"', 2, "must be amdgcn or nvptx64"),
        ("k.ll", 'target triple = "amdgcn-amd-amdhsa"', 2, "defines no kernel"),
    ],
)
def test_bad_input_is_explained(compare, folder, name, text, status, message):
    if text is not None:
        (folder / name).write_text(text)
    result = compare(name)
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert result.returncode == status


def test_any_name_is_found_and_stays_text(compare, folder):
    text = kernels.ir("amdgcn-amd-amdhsa")
    odd = text.partition("\n")[2].replace("@store", r'@"*,[a\1B[2J"')
    (folder / "k.ll").write_text(text.replace("@store", "@a.b") + odd)
    result = compare("k.ll")
    assert tables(result).keys() == {"a.b on gfx942", r"*,[a\x1b[2J on gfx942"}


def test_a_kernel_that_only_metadata_marks_is_found():
    ir = "define void @helper() {}\ndefine void @k(ptr %p) {}\n"
    assert kernel_symbols(ir + '!0 = !{ptr @k, !"kernel", i32 1}') == ["k"]


def test_occupancy_is_what_shared_memory_leaves(compare, folder):
    (folder / "k.cu").write_text("""
        static __global__ void __launch_bounds__(64) k(int *p) {
          __shared__ volatile int tile[11 * 1024];
          tile[threadIdx.x] = *p;
        }
        void launch(int *p) { k<<<1, 64>>>(p); }
    """)
    # Five blocks of two warps fit 228 KiB, and share four schedulers.
    result = compare("k.cu", "--processor=sm_90")
    assert tables(result)["k on sm_90"]["occupancy"] == (2.5, 2.5)


def test_clang_options_are_refused_for_ir(compare, folder):
    (folder / "k.ll").write_text(kernels.ir("amdgcn-amd-amdhsa"))
    result = compare("k.ll", "--", "-O2")
    assert "clang options don't apply" in result.stderr
    assert result.returncode == 2


def test_a_kernel_that_fails_does_not_hide_the_others(compare, folder):
    broken = "void elsewhere(void); kernel void broken() { elsewhere(); }"
    (folder / "k.cl").write_text(broken + kernels.OPENCL)
    result = compare("k.cl")
    assert "broken on sm_90: it calls elsewhere, which is not defined" in result.stderr
    assert tables(result).keys() == titles("first", "second")
    assert result.returncode == 1
