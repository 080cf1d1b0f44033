"""torch.compile, with its real workers and caches."""

import json
import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from changed import changed_copy
from conftest import ROOT, run, succeed
from gepsink._project import lock, records
from tools import packages

pytestmark = pytest.mark.skipif(
    not shutil.which("micromamba"), reason="PyTorch needs micromamba"
)
HERE = ROOT / "test/python/inductor"
PROMISE = "enable(assume_no_wrap=True, trials=1)"
REBUILT = {"GEPSINK_ENABLE": "1", "GEPSINK_OPTIONS": "plan=rebuild+rows"}


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch")
    succeed([packages.torch_python(), "-m", "venv", "--system-site-packages", folder])
    succeed([folder / "bin/pip", "install", "-q", wheel])
    return folder / "bin/python"


@pytest.fixture
def compiled(python, tmp_path):
    def compile(function, statement="", cache="shared", workers=1, first="", **more):
        """The folder `first` goes before the installed packages."""
        path = [first, HERE, packages.triton("3.7.1")]
        variables = {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, path))),
            "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / cache),
            "TORCHINDUCTOR_COMPILE_THREADS": str(workers),
        }
        command = [python, "-B", HERE / "model.py", function, statement]
        result = run(command, env=os.environ | variables | more)
        assert result.returncode == 0, result.stderr
        last = json.loads(result.stdout.splitlines()[-1])
        assert last["kernels"], "nothing was loaded"
        return SimpleNamespace(**last, stderr=result.stderr)

    return compile


def test_workers_and_caches_follow_the_switch(compiled, tmp_path):
    stock = compiled("block", workers=2)
    planned = compiled("block", PROMISE, workers=2)
    assert planned.code != stock.code, "a stock run left it in the cache"
    assert len(planned.rows) == planned.kernels < stock.loaded, "one row is for each"
    alone = compiled("block", PROMISE, cache="other")
    assert alone.code == planned.code, "the mix depends on who compiled what"
    report = tmp_path / "it's a report"
    warm = compiled("block", f"{PROMISE[:-1]}, report={str(report)!r})", workers=2)
    assert {it["cached"] for it in records.read([report])} == {True}
    assert warm.code == planned.code
    assert sorted(map(str, warm.rows)) == sorted(map(str, planned.rows))
    assert compiled("block", cache="other").code == stock.code, "it lent a promise"

    pins = {
        key: lock.Pin(it["plan_name"])
        for key, it in records.latest(records.read([report])).items()
    }
    lock.write(report / "a'b.lock", pins)
    option = f"lock={str(next(report.glob('*.lock')))!r}"
    locked = compiled("block", f"{PROMISE[:-1]}, {option})", workers=2)
    assert locked.code == planned.code
    assert {row["why"]["kind"] for row in locked.rows} == {"locked"}


@pytest.mark.slow
def test_the_variable_needs_no_change_of_code(compiled):
    variables = {"GEPSINK_ENABLE": "1", "GEPSINK_OPTIONS": "assume-no-wrap;trials=1"}
    switched = compiled("own", workers=2, **variables)
    assert switched.code == compiled("own", PROMISE, cache="other").code
    assert switched.code != compiled("own").code


@pytest.mark.slow
@pytest.mark.parametrize("descends", [False, True])
def test_the_winner_gets_what_it_would_if_every_config_were_planned(compiled, descends):
    statement = f"config.coordinate_descent_tuning = {descends}; enable()"
    winners = compiled("block", statement, workers=2)
    every = compiled("block", statement, cache="other", GEPSINK_OVERRIDE="")
    assert winners.code == every.code
    assert len(winners.rows) == winners.kernels < len(every.rows)
    assert compiled("block", statement).code == winners.code, "a warm start is stock"


@pytest.mark.slow
def test_aotinductor_saves_the_planned_kernels_unless_they_are_for_other_gpus(compiled):
    save = "config.triton.store_cubin = True"
    stock = compiled("block", save, cache="stock")
    planned = compiled("block", f"{save}; enable()")
    assert planned.saved == planned.code != stock.saved
    other = "config.aot_inductor.emit_multi_arch_kernel = True; enable()"
    portable = compiled("block", other, cache="portable")
    assert portable.code == stock.code
    assert portable.stderr.count("stock under emit_multi_arch_kernel") == 1


@pytest.mark.slow
def test_a_launchs_plan_is_carried_through(compiled):
    choose = "launch['gepsink_plan'] = 'share'"
    (row,) = compiled("own", f"{PROMISE}; {choose}").rows
    assert row["why"] == {"kind": "asked", "plan": "share"}
    off = compiled("own", f"import gepsink.triton; {choose}", workers=2)
    assert off.code == compiled("own", cache="other").code


@pytest.mark.slow
def test_two_launches_in_a_graph_keep_their_plans(compiled):
    assert sorted(row["plan"] for row in compiled("two_plans", PROMISE).rows) == [0, 1]


@pytest.mark.slow
def test_tune_plans_warns_that_it_does_nothing(compiled):
    tuner = "triton.autotune([triton.Config(launch)], [])(rows)"
    wrap = f"import gepsink; kernel, launch = gepsink.triton.tune_plans({tuner}), {{}}"
    result = compiled("own", f"{PROMISE}; {wrap}")
    assert "tune_plans does nothing for rows" in result.stderr
    assert result.rows[0]["why"]["kind"] == "won"


@pytest.mark.slow
def test_a_cache_keyed_as_vllms_keeps_each_setting_apart(compiled, tmp_path):
    kept, report, pins = (tmp_path / it for it in ("kept", "report", "a.lock"))
    kept.mkdir()
    keep = f"keep_as_vllm_does({str(kept)!r})"
    on = REBUILT | {"GEPSINK_OPTIONS": f"plan=rebuild+rows;report={report}"}
    stock = compiled("padded", keep, cache="1")
    planned = compiled("padded", keep, cache="2", **on)
    assert planned.code != stock.code, "a stock run left it in the cache"
    assert compiled("padded", keep, cache="3").code == stock.code
    loaded = compiled("padded", f"enable(plan='rebuild+rows'); {keep}", cache="4")
    assert (loaded.code, loaded.rows) == (planned.code, planned.rows)
    assert len(list(kept.iterdir())) == 2

    chosen = records.latest(records.read([report]))
    for plan, code in [("stock", stock.code), ("", planned.code)]:
        plans = {key: lock.Pin(plan or it["plan_name"]) for key, it in chosen.items()}
        lock.write(pins, plans)
        locked = f"enable(lock={str(pins)!r}); {keep}"
        assert compiled("padded", locked, cache=f"locked{plan}").code == code


@pytest.mark.slow
def test_a_cache_keyed_on_the_system_keeps_each_setting_apart(compiled, tmp_path):
    keep = f"keep_as_vllm_does({str(tmp_path)!r}, by='system')"
    planned = compiled("padded", keep, cache="1", **REBUILT)
    assert compiled("padded", keep, cache="2").code != planned.code


@pytest.mark.slow
def test_dynamos_own_cache_keeps_each_setting_apart(compiled, tmp_path):
    on = {"TORCH_CACHING_PRECOMPILE": "1"}
    planned = compiled("padded", **on, **REBUILT)
    assert compiled("padded", **on).code != planned.code
    assert compiled("padded", **on, **REBUILT).code == planned.code
    assert len(list((tmp_path / "shared/dynamo").iterdir())) == 2


def test_portable_settings_can_be_loaded_again(python):
    code = """
from torch._inductor import config
stock = config.save_config_portable()
import gepsink.triton
with gepsink.triton.enable():
    planned = config.save_config_portable()
with config.patch(planned):
    print(planned == stock, config.save_config_portable() == stock)
"""
    variables = os.environ | {"PYTHONPATH": str(packages.triton("3.7.1"))}
    result = run([python, "-B", "-c", code], env=variables)
    assert result.stdout == "False True\n", result.stderr


@pytest.fixture
def changed_torch(python, tmp_path):
    find = "import importlib.util as u; print(u.find_spec('torch').origin, end='')"
    package = Path(succeed([python, "-c", find])).parent
    return lambda *changes: changed_copy(package, tmp_path / "changed", *changes)


@pytest.mark.slow
def test_a_new_parameter_is_passed_on(compiled, changed_torch):
    newer = changed_torch(
        (r"(def _precompile_config\(self, cfg: Config)", r"\1, *, cc_override"),
        (r"(self._precompile_config\(c)\)", r"\1, cc_override=None)"),
    )
    result = compiled("padded", first=newer, **REBUILT)
    assert {row["plan_name"] for row in result.rows} == {"rebuild+rows"}
    assert "gepsink" not in result.stderr


UNKNOWN = {
    "compile": [(r"\b_precompile_config\b", "_build_config")],
    "settings": [(r"\bsave_config_portable\b", "portable")],
    "attribute": [(r"\bcompile_results\b", "results")],
    "reset": [(r"\breset_code_caches\b", "forget_code")],
    "module": [(r"\bautograd_cache\b", "graphs_cache")],
    "signature": [
        (r"(def _precompile_config\(self, )", r"\1why, "),
        (r"(self._precompile_config\()", r"\1None, "),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("change", UNKNOWN)
def test_an_unknown_pytorch_gets_stock_kernels_and_one_warning(
    compiled, changed_torch, change
):
    unknown = changed_torch(*UNKNOWN[change])
    plain = "import triton_kernels as k; assert k.compile().metadata.gepsink_report"
    plain = f"sys.path.append({str(HERE.parent)!r}); {plain}"
    stock = compiled("padded", cache="stock")
    for statement, variables in [
        (plain, REBUILT),
        (f"enable(plan='rebuild+rows'); {plain}", {}),
    ]:
        cache = f"on{len(variables)}"
        result = compiled("padded", statement, cache, 2, unknown, **variables)
        assert result.code == stock.code
        warnings = re.findall(r"Warning: (gepsink[^,]*)", result.stderr)
        assert warnings == ["gepsink does not know this PyTorch"]


@pytest.mark.slow
def test_workers_do_not_repeat_the_warning_of_an_unknown_triton(compiled, tmp_path):
    package = packages.triton("3.7.1") / "triton"
    unknown = changed_copy(package, tmp_path / "changed", ("_do_compile", "_build"))
    result = compiled("padded", workers=2, first=unknown, **REBUILT)
    assert result.code == compiled("padded", cache="stock").code
    assert result.stderr.count("gepsink does not know this Triton") == 1
