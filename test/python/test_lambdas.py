"""The report and the lock file, for kernels that a launcher makes of lambdas."""

import json
import re

import pytest

LINES = {
    "advect: lambda 1": 1,
    "advect: lambda 2": 2,
    "advect: lambda 3": 3,
    "relax: lambda 1 [1]": 4,
    "relax: lambda 1 [2]": 4,
    "library::launch_global<...> [Copy]": 5,
    "library::launch_global<...> [Divide]": 6,
}


def records(project):
    return json.loads(project.gepsink("report", "report", "--json").stdout)


def plans(project):
    found = [it for it in records(project) if it["short_name"].startswith("advect")]
    return [it["plan_name"] for it in sorted(found, key=lambda it: it["short_name"])]


@pytest.mark.parametrize(
    ("target", "flag"), [("gfx942", "-gline-tables-only"), ("sm_90", "-Rpass=gepsink")]
)
def test_each_kernel_has_a_name_and_a_line_of_its_own(lambdas, target, flag):
    lambdas.build("report=report", target=target, flags=[flag])
    text = lambdas.gepsink("report", "report").stdout
    source = [line[-4:] for line in lambdas.source.read_text().splitlines()]
    rows = re.findall(rf"^(\S.*?)\s+(\S+) +{target} ", text, re.MULTILINE)
    assert dict(rows) == {
        name: f"kernels.hip:{source.index(f'// {mark}') + 1}"
        for name, mark in LINES.items()
    }
    assert all("launch_global<256" in it["name"] for it in records(lambdas))


def test_the_report_says_what_binds_with_a_trial_or_without(lambdas):
    lambdas.build("report=report")
    text = lambdas.gepsink("report", "report").stdout
    assert re.search(r"\[Copy\]\s.* memory\??$", text, re.MULTILINE)
    assert re.search(r"\[Divide\]\s.* arithmetic\??$", text, re.MULTILINE)
    assert re.search(r"advect: lambda 1 .* memory$", text, re.MULTILINE)


def test_skip_takes_a_short_name(lambdas):
    lambdas.build("report=report", "skip=advect: lambda 1")
    skipped = [it for it in records(lambdas) if it["why"]["kind"] == "skipped"]
    assert [it["short_name"] for it in skipped] == ["advect: lambda 1"]


def test_an_inserted_lambda_leaves_the_others_their_plans(lambdas):
    lambdas.build("report=report")
    before = plans(lambdas)
    assert "stock" not in before[:2]
    lambdas.gepsink("lock", "report", "-o", "k.lock")
    file = lambdas.folder / "k.lock"
    file.write_text(
        file.read_text().replace("advect: lambda 1", "advect: lambda 1; ok")
    )
    new = "library::each([=] DEVICE(int i) { view(i) *= 7; });"
    lambdas.edit("// Insert here.", new)

    lambdas.build("report=report", "lock=k.lock", warns=True)
    assert "leaves advect: lambda 1 stock" in lambdas.said
    assert plans(lambdas) == ["stock", *before]
    kinds = sorted(it["why"]["kind"] for it in records(lambdas))
    assert kinds == ["changed", *["locked"] * len(LINES)]

    refreshed = lambdas.build("report=report", "lock=k.lock", "refresh")
    lambdas.gepsink("lock", "report", "-o", "k.lock")
    assert lambdas.build("lock=k.lock") == refreshed
    assert file.read_text().count("gfx942") == len(LINES) + 1
    assert re.findall(r" (\S+) \w+  # (.*); ok", file.read_text()) == [
        (before[0], "advect: lambda 2")
    ]
