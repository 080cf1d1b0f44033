"""GEPSINK_ENABLE and GEPSINK_OPTIONS, in a Python that has the wheel."""

import re

import pytest

from conftest import ROOT

COMPILE = f"""
import sys
sys.path.insert(0, {str(ROOT / "test/python")!r})
import triton
from triton_kernels import compile
print(getattr(compile().metadata, "gepsink", "stock"))
"""
CHILD = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {COMPILE!r}])"
MODULES = "import sys; print(*sys.modules)"


@pytest.fixture
def python(in_triton, monkeypatch):
    def run_code(code, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            return in_triton("3.6.0", "-B", "-c", code)

    return run_code


def test_unset_it_imports_nothing(python):
    assert "gepsink" not in python(MODULES).stdout


def test_set_it_does_not_import_triton(python):
    modules = python(MODULES, GEPSINK_ENABLE="1").stdout.split()
    assert "gepsink" in modules
    assert not {"triton", "torch", "subprocess", "json"} & set(modules)


def test_it_turns_on_a_process_and_its_children_with_the_options(python):
    variables = {"GEPSINK_ENABLE": "1", "GEPSINK_OPTIONS": "trials=1;assume-no-wrap"}
    for code in (COMPILE, CHILD):
        assert "<trials=1;assume-no-wrap>" in python(code, **variables).stdout
    assert python(COMPILE, GEPSINK_ENABLE="0").stdout == "stock\n"
    assert (
        python(COMPILE, GEPSINK_ENABLE="1", GEPSINK_OPTIONS="off").stdout == "stock\n"
    )


def test_enable_reaches_a_child_until_disable(python):
    on, off = "import gepsink.triton as g; g.enable(plan=1)", "g.disable()"
    planned, stock = python(f"{on}\n{CHILD}\n{off}\n{CHILD}").stdout.split()
    assert "plan=1" in planned
    assert stock == "stock"


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"GEPSINK_ENABLE": "maybe"}, "GEPSINK_ENABLE is 'maybe', not 1 or 0"),
        (
            {"GEPSINK_ENABLE": "1", "GEPSINK_OPTIONS": "trails=1"},
            "GEPSINK_OPTIONS: unknown parameter 'trails=1'",
        ),
    ],
)
def test_a_bad_value_is_named(python, variables, cause):
    assert cause in python(COMPILE, **variables).stderr


def test_every_parameter_is_honoured_or_named_in_a_warning(python):
    options = "rewrites=share;any-target;early;ptxas=/a;ptxas-options=-O1;plan=1"
    code = f"{COMPILE}print(compile().metadata.gepsink_report['plan_name'])"
    result = python(
        code, GEPSINK_ENABLE="1", GEPSINK_OPTIONS=f"assume-no-wrap;{options}"
    )
    assert result.stdout.endswith(";any-target;rewrites=share>\nshare\n")
    ignored = re.findall(r"ignores the parameter (\S+) in Triton", result.stderr)
    assert ignored == ["ptxas", "ptxas-options"]


def test_enable_says_what_it_leaves_in_the_variable(python):
    code = "import gepsink.triton as g; g.enable(trials=2)"
    options = "trials=2;rewrites=share;cache-size=3;off"
    assert (
        "ignores 'rewrites=share;off'" in python(code, GEPSINK_OPTIONS=options).stderr
    )


def test_bisect_needs_no_build_command_for_triton(python, folder):
    (folder / "test.py").write_text(f"""{COMPILE}
import gepsink.triton
from triton_kernels import divides
gepsink.triton.enable(assume_no_wrap=True, plan=1)
first, second = compile(), compile(divides)
sys.exit(first.metadata.gepsink_report["plan"] > 0)
""")
    words = "['bisect', '--test', shlex.join([sys.executable, '-B', 'test.py'])]"
    result = python(
        f"import gepsink.cli, shlex, sys; sys.argv[1:] = {words}; gepsink.cli.main()",
        GEPSINK_OPTIONS="trials=0",
    )
    assert "this plan alone:\n  rows (" in result.stdout, result.stderr
    assert (
        "define amdgpu_kernel" in (folder / "gepsink-bisect/function-1.ll").read_text()
    )
