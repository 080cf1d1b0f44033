"""gepsink-execute on finished code, and on launches that are given in full."""

import json
import os

import pytest

from conftest import PLUGIN, run
from execution.dialect import LANGUAGE_OPTIONS, MACROS
from execution.real import request_for
from gepsink import _program
from gepsink._execute import machine
from gepsink._execute.code_object import PROCESSORS, PROGRAM, compile_kernel, load
from gepsink._execute.comparison import compare_code
from gepsink._execute.stock import run_stock_code
from gepsink._toolchain.process import ToolError
from launches import json_form
from launches.contents import ZEROS, Values
from launches.description import Buffer, Launch, Pointer, Scalar, Struct
from test_execute import TRIPLE, execute, kernel, launch_of
from tools.pinned import TOOLS
from tools.toolchain import llvm_tool

KERNELS = """
struct Array { const int *data; long step; };
struct Pair { short add; const Array *array; const int *alias; };
__attribute__((constant)) int scale[2];
extern __attribute__((shared)) int tile[];

extern "C" KERNEL(64) void gather(int *out, Pair pair, double half) {
  unsigned id = GROUP * GROUP_SIZE + THREAD;
  tile[THREAD] = pair.array->data[id * pair.array->step] * scale[THREAD % 2];
  BARRIER;
  out[id] = tile[THREAD ^ 1] + pair.add + *pair.alias + GROUPS * (int)(2 * half);
}
extern "C" KERNEL(64) void count(int *out) { out[GROUP] = GROUP + 1; }
"""
DATA = 2, 3, 5, 7, 11


def gather_launch(data_count=3 * 128, shared_bytes=256):
    data = Buffer("i32", data_count, "input", Values(DATA))
    array = Buffer("u8", 16, "input", Struct(16, {0: data, 8: Scalar("i64", 3)}))
    pair = Struct(24, {0: Scalar("i16", -4), 8: array, 16: Pointer("pair.8.0", 12)})
    out = Buffer("i32", 128, "output", ZEROS)
    arguments = {"out": out, "pair": pair, "half": Scalar("fp64", 50)}
    constants = {"scale": Buffer("i32", 2, "input", Values((10, 1000)))}
    return Launch((2, 1, 1), (64, 1, 1), arguments, shared_bytes, constants)


def build(folder, processor, source):
    """Both kernels in one file, as clang makes it."""
    output = folder / f"{len(list(folder.iterdir()))}.bin"
    options = [*LANGUAGE_OPTIONS[processor], f"--offload-arch={processor}", "-O2", "-c"]
    options += ["-nogpuinc", "-nogpulib", "--cuda-device-only", "-cuid=gepsink"]
    options += ["--no-gpu-bundle-output"] if processor == "gfx942" else []
    result = run(
        [llvm_tool("clang"), *options, "-", "-o", output],
        input=MACROS[processor] + source,
        env=os.environ | TOOLS.environment(),
    )
    assert result.returncode == 0, result.stderr
    return output


@pytest.fixture(scope="module", params=PROCESSORS)
def file(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("code"), request.param, KERNELS)


def test_a_real_launch_has_its_structs_pointers_constants_and_sizes(file):
    launches = gather_launch(), gather_launch(data_count=300), gather_launch(384, 200)
    replies = []
    with machine.start(load(TOOLS, file, "gather")) as loaded:
        for launch in launches:
            with request_for(launch) as request:
                replies.append(loaded.ask(request, read={"out": 128}))
    right, short_data, short_tile = replies
    tile = [DATA[3 * n % 5] * (10, 1000)[n % 2] for n in range(128)]
    assert right["words"]["out"] == [tile[n ^ 1] - 4 + 7 + 200 for n in range(128)]
    assert right["fault"] == "" and right["coverage"] > 0.9
    assert short_data["fault"].startswith("global access out of bounds")
    assert "access out of bounds" in short_tile["fault"]


def test_finished_code_is_compared_on_a_real_launch(file, folder):
    code = load(TOOLS, file, "gather")
    wrong = build(folder, code.processor, KERNELS.replace("^ 1]", "^ 1] / pair.add"))
    with request_for(gather_launch()) as request:
        stock = run_stock_code(code, request)
        same, other = (
            compare_code(stock, load(TOOLS, it, "gather")) for it in (file, wrong)
        )
    assert (same.same_code, same.differences, same.warm_ratio) == (True, [], 1)
    assert other.differences == ["out"] and other.warm_ratio > 1


def test_a_kernels_code_is_the_same_whatever_becomes_of_another(file, folder):
    code = load(TOOLS, file, "count")
    longer = KERNELS.replace("^ 1]", "^ 1] / pair.add % pair.array->step")
    assert (
        load(TOOLS, build(folder, code.processor, longer), "count").digest
        == code.digest
    )


COUNT = {
    "block": [1, 1, 1],
    "grid": [80, 1, 1],
    "arguments": [{"buffer": {"contents": {"generated": "zeros"}}}],
}


def test_the_program_runs_some_workgroups_of_each_launch_in_a_file(file, folder):
    launches = folder / "launches.json"
    first = COUNT | {"read": {"argument 0": 80}}
    launches.write_text(
        json.dumps(first, indent=1) + json.dumps(COUNT | {"time": True})
    )
    tool = load(TOOLS, file, "count").disassembler
    path = os.environ | {"PATH": str(tool.parent)}
    result = run([_program.path(PROGRAM), "--kernel=count", file, launches], env=path)
    read, timed = map(json.loads, result.stdout.splitlines())
    written = [word - 1 for word in read["words"]["argument 0"] if word]
    assert written == [0, 10, 30, 50, 70, 79]
    assert "time" not in read and timed["outputs"] == read["outputs"]
    assert 0 < timed["time"]["warm"] <= timed["time"]["streamed"]


def test_a_file_of_several_kernels_needs_the_name_of_one(file):
    with pytest.raises(ToolError, match="--kernel with one of .*count"):
        load(TOOLS, file)
    with pytest.raises(ToolError, match="no kernel other, only .*gather"):
        load(TOOLS, file, "other")


@pytest.fixture(scope="module")
def count(tmp_path_factory):
    file = build(tmp_path_factory.mktemp("code"), "gfx942", KERNELS)
    return load(TOOLS, file, "count")


def buffer(**fields):
    return {"arguments": [{"buffer": {"contents": {"generated": "zeros"}} | fields}]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"blok": 1}, "unknown field `blok`"),
        ({"block": [64, 64, 1]}, "a block has 1 to 1024 threads"),
        ({"grid": [0, 1, 1]}, "is empty"),
        ({"groups": [[80, 0, 0]]}, "outside the grid"),
        ({"arguments": []}, "count takes 1 arguments, not 0"),
        ({"arguments": [{"i8": 256}]}, "argument 0: 256 does not fit"),
        ({"arguments": [{"struct": {"4": {"i64": 0}}}]}, "ends past its 8 bytes"),
        ({"arguments": [{"pointer": {"to": "x"}}]}, "there is no buffer x"),
        (buffer(contents={"generated": "ones"}), "unknown variant `ones`"),
        (buffer(contents={"file": "no such file"}), "cannot read no such file"),
        (buffer(size=1 << 40), "argument 0 may reach"),
        ({"shared_bytes": 65537}, "at most 65536 bytes of shared memory"),
        ({"variables": {"x": {"generated": "zeros"}}}, "no variable x"),
        ({"read": {"x": 1}}, "no buffer x to read"),
    ],
)
def test_a_bad_launch_is_refused_with_its_cause(count, change, cause):
    with pytest.raises(ToolError, match=cause), machine.start(count) as loaded:
        loaded.run(COUNT | change)


def test_a_file_that_is_not_a_gpus_code_is_refused(count, folder):
    (folder / "cut").write_bytes(count.data[:900])
    for file in (__file__, _program.path(PROGRAM), folder / "cut"):
        result = run([_program.path(PROGRAM), "--describe", file])
        assert result.returncode == 2 and "is no code object or cubin" in result.stderr
    with pytest.raises(ToolError, match="only gfx942 and sm_90 .* not gfx90a"):
        compile_kernel(TOOLS, TRIPLE.replace("gfx942", "gfx90a"))


def test_hip_with_rocms_device_libraries_gets_its_grid():
    """They mark a module as OpenCL."""
    body = """%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %blocks = load i32, ptr addrspace(4) %hidden
  %index = add i32 %id, %blocks"""
    marked = kernel(body, "!opencl.ocl.version = !{!0}\n!0 = !{i32 2, i32 0}")
    found, expected = (
        execute(ir, launch_of())[0].outputs
        for ir in (marked, kernel("%index = add i32 %id, 1"))
    )
    assert found == expected


def test_the_script_runs_the_launch_beside_a_file(bench, folder):
    for name in ("with", "without"):
        (folder / f"{name}.ll").write_text(TRIPLE)
    arguments = {
        "in": Buffer("fp32", 3 << 20, "input", Values(DATA)),
        "out": Buffer("fp32", 1 << 20, "output", ZEROS),
    }
    launch = Launch((4096, 1, 1), (256, 1, 1), arguments | {"n": Scalar("i32", 0)})
    json_form.save(launch, json_form.file_beside(folder / "with.ll"))
    options = f"--plugin={PLUGIN}", "--passes=verify", "--real", "--json=out"
    result = bench("execute", *options, ".")
    assert "without: it has no real launch" in result.stdout, result.stderr
    (row,) = json.loads((folder / "out").read_text())["kernels"]
    assert (row["waves"], row["words_written"]) == (6 * 4, 6 * 256)
