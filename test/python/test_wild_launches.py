"""Faults that only a wild launch shows, and differences that are no faults."""

from functools import partial

import pytest

from gepsink._execute.comparison import compare
from gepsink._execute.evidence import gather
from gepsink._execute.referee import start_referee
from gepsink._execute.verdict import judge_all
from test_execute import for_sm_90, kernel, launch_of
from tools.pinned import TOOLS

TILE = "@tile = internal addrspace(3) global [64 x i32] poison"
# Whether this lane's float is zero, and whether those of all lanes are positive.
LOADED = """%own = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %x = load float, ptr addrspace(1) %own
  %zero = fcmp oeq float %x, 0.0
  %positive = fcmp ogt float %x, 0.0
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %positive)
  %all = icmp eq i64 %lanes, -1
  """


def judge(before, after, declarations="", make=kernel):
    stock, candidate = (make(body, declarations) for body in (before, after))
    evidence = partial(gather, TOOLS, stock, launch_of(n=64))
    return judge_all(TOOLS, stock, evidence, {"other": candidate})


@pytest.mark.parametrize(
    ("right", "wrong", "launch"),
    [
        ("%index = urem i32 %id, 30351", "%index = urem i32 %id, 30352", "far"),
        (
            "%index = add i32 %id, %n",
            "%even = and i32 %n, -2\n  %index = add i32 %id, %even",
            "odd",
        ),
        (
            "%index = add i32 %id, %n",
            "%low = and i32 %n, 16777215\n  %index = add i32 %id, %low",
            "very large",
        ),
        (
            "%half = ashr i32 %n, 1\n  %index = add i32 %id, %half",
            "%half = lshr i32 %n, 1\n  %index = add i32 %id, %half",
            "negative",
        ),
    ],
)
def test_a_fault_that_an_ordinary_launch_misses(right, wrong, launch):
    assert compare(TOOLS, kernel(right), kernel(wrong)).differences == []
    (fault,) = judge(right, wrong).faults
    assert f"OUTPUT DIFFERS: other contents in argument 1, with {launch}" in fault


@pytest.mark.parametrize(
    ("body", "launch"),
    [
        ("%wave = lshr i32 %lane, {}\n  %index = add i32 %id, %wave", "another block"),
        (LOADED + "%index = select i1 %zero, i32 {}, i32 %id", "zeros in some data"),
        (LOADED + "%index = select i1 %all, i32 {}, i32 %id", "positive data"),
    ],
)
def test_a_fault_that_only_another_block_or_other_data_shows(body, launch):
    (fault,) = judge(body.format(6), body.format(7)).faults
    assert f"with {launch}:" in fault


def sm_90_kernel(body, declarations=""):
    return for_sm_90(kernel(body, declarations))


def test_on_sm_90_a_grid_may_have_over_2_to_the_32_threads():
    body = """%wide = zext i32 %group to i64
  %thread = shl i64 %wide, 6
  %high = lshr i64 %thread, {}
  %carry = trunc i64 %high to i32
  %index = add i32 %lane, %carry"""
    (fault,) = judge(body.format(32), body.format(33), make=sm_90_kernel).faults
    assert "with far workgroups" in fault


def test_on_sm_90_the_referee_finds_poison_and_junk():
    body = """%at = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
  %junk = load volatile i8, ptr addrspace(3) %at
  %byte = zext i8 %junk to i32
  %sum = add nsw i32 %lane, %n
  %mask = and i32 %n, 1
  %rest = and i32 %byte, %mask
  %low = and i32 %sum, 255
  %index = add i32 %low, %rest"""
    with start_referee(TOOLS, sm_90_kernel(body, TILE)) as referee:
        launches = (launch_of(n=n) for n in (2**31 - 64, 2**31 - 62, 1))
        objections = [referee.final_objection(it, referee.run(it)) for it in launches]
    assert objections == [
        "",
        "undefined behaviour",
        "it reads what nothing has written",
    ]


def opencl_kernel(body, _declarations):
    types = '!0 = !{!"float*", !"float*", !"int"}'
    return kernel(body, types).replace("#0 {", "#0 !kernel_arg_type !0 {")


def test_opencl_gets_a_global_offset():
    body = """%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i32, ptr addrspace(4) %hidden, i32 {}
  %offset = load i32, ptr addrspace(4) %at
  %index = add i32 %id, %offset"""
    (fault,) = judge(body.format(1), body.format(2), make=opencl_kernel).faults
    assert "global offset (3, 1, 2)" in fault


def test_a_rewrite_may_rely_on_nsw_and_only_on_that():
    narrow = "%row = mul {} i32 %id, %n\n  %index = ashr i32 %row, 12"
    wide = """%a = sext i32 %id to i64
  %b = sext i32 %n to i64
  %row = mul i64 %a, %b
  %high = ashr i64 %row, 12
  %index = trunc i64 %high to i32"""
    allowed = judge(narrow.format("nsw"), wide)
    assert (allowed.faults, allowed.rewrites) == ([], 1)
    assert allowed.launches > 3
    assert judge(narrow.format(""), wide).faults


def test_a_kernel_that_always_races_is_not_judged():
    racy = "store i32 %id, ptr addrspace(1) %out\n  %index = add i32 %id, {}"
    tally = judge(racy.format(1), racy.format(2))
    assert tally.faults == []
    (reason,) = tally.unjudged
    assert reason.endswith("as it may in every launch found: lanes race")

    # The same output still counts for something.
    hidden = """%one = call i32 asm "s_mov_b32 $0, 1", "=s"()\n  """
    tally = judge(racy.format(1), hidden + racy.format("%one"))
    assert (tally.faults, tally.unjudged, tally.launches) == ([], [], 1)


def test_nor_is_one_that_reads_lds_before_writing_it():
    junk = """%at = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
  %junk = load volatile i8, ptr addrspace(3) %at
  %byte = zext i8 %junk to i32
  %index = add i32 %byte, {}"""
    (reason,) = judge(junk.format(1), junk.format(2), TILE).unjudged
    assert reason.endswith("it reads what nothing has written")


def test_an_instruction_that_the_interpreter_lacks_is_no_fault():
    unknown = '%index = call i32 asm "v_sad_u8 $0, $1, 0, 0", "=v,v"(i32 %id)'
    tally = judge("%index = add i32 %id, 1", unknown)
    assert tally.faults == []
    assert "other: not judged: unsupported: v_sad_u8" in tally.unjudged[0]


IN_TILE = """%at = getelementptr {} i32, ptr addrspace(3) @tile, i32 %n
  %back = getelementptr i32, ptr addrspace(3) %at, i32 {}
  store volatile i32 0, ptr addrspace(3) %back
  store volatile i32 0, ptr addrspace(3) @other
  %index = add i32 %id, 0"""


@pytest.mark.parametrize(
    ("body", "defined", "undefined"),
    [
        (
            "%sum = add nsw i32 %lane, %n\n  %index = and i32 %sum, 255",
            2**31 - 64,
            2**31 - 63,
        ),
        ("%q = sdiv i32 -2147483648, %n\n  %index = and i32 %q, 255", -2, -1),
        ("%index = sub nuw i32 %n, %lane", 63, 62),
        ("%index = or disjoint i32 %lane, %n", 64, 32),
        ("%index = lshr exact i32 %n, 2", 4, 6),
        ("%index = lshr i32 %id, %n", 31, 32),
        ("%index = udiv i32 %id, %n", 1, 0),
        ("%b = trunc nuw i32 %n to i8\n  %index = zext i8 %b to i32", 255, 256),
        ("%b = trunc i32 %n to i8\n  %index = zext nneg i8 %b to i32", 127, 128),
        (
            (
                "%c = icmp ult i32 %n, 9\n  call void @llvm.assume(i1 %c)\n"
                "  %index = add i32 %id, %n"
            ),
            8,
            9,
        ),
        # Poison that a select passes over is harmless.
        (
            (
                "%p = shl nuw i32 %n, 31\n  %c = icmp eq i32 %n, 2\n"
                "  %index = select i1 %c, i32 %id, i32 %p"
            ),
            2,
            4,
        ),
        (IN_TILE.format("", 0), 63, 64),
        (IN_TILE.format("inbounds", -8), 64, 65),
    ],
)
def test_the_referee_finds_where_undefined_behaviour_begins(body, defined, undefined):
    other = "@other = internal addrspace(3) global [8 x i32] poison"
    with start_referee(TOOLS, kernel(body, f"{TILE}\n{other}")) as referee:
        launches = (
            launch_of(n=n, reach=(1 << 31, 1 << 35)) for n in (defined, undefined)
        )
        objections = [referee.objection(one, referee.run(one)) for one in launches]
    assert objections == ["", "undefined behaviour"]
