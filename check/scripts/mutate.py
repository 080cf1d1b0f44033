"""Build each mutant of the plugin, and report which checkers catch it."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mutants import MUTANTS, Mutant
from tools.toolchain import ROOT, SetupError, ToolError, checker_command, run

WORK = ROOT / "target/mutants"
FUNCTIONS = 5_000
EXECUTED_KERNELS = 48


def build(mutant: Mutant) -> Path:
    source = WORK / "source"
    original = (ROOT / mutant.file).read_text()
    if original.count(mutant.old) != 1:
        raise SetupError(f"{mutant.file} must hold this once: {mutant.old}")
    (source / mutant.file).write_text(original.replace(mutant.old, mutant.new))
    quick = {"CARGO_PROFILE_RELEASE_OPT_LEVEL": "1", "CARGO_INCREMENTAL": "1"}
    try:
        environment = {**quick, "CARGO_TARGET_DIR": str(WORK)}
        run(["cargo", "build", "--release", "--locked"], cwd=source, env=environment)
    finally:
        (source / mutant.file).write_text(original)
    return WORK / "release/libgepsink.so"


def check(plugin: Path, *options: str | Path) -> str:
    command = [*checker_command(), f"--plugin={plugin}", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise ToolError(result.stderr.strip())
    return result.stdout


def execute(plugin: Path) -> tuple[str, str]:
    """The same as `catch`, for the executor."""
    options = [f"--plugin={plugin}", "--every-plan", f"--generated={EXECUTED_KERNELS}"]
    command = [str(ROOT / "ci/execute"), *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise ToolError(result.stderr.strip())
    found = re.search(r"(\w+: seed \d+): .*: OUTPUT DIFFERS", result.stdout)
    return found[1] if found else "", "the executor's output differs"


def catch(plugin: Path, mutant: Mutant) -> tuple[str, str]:
    """Return where a fault was found, or nothing, and what the checkers say of it."""
    if mutant.needs_execution:
        return execute(plugin)
    plan = mutant.plan
    first = [[f"--passes=gepsink<plan={plan};any-target>"]] if plan else []
    for options in [*first, []]:
        generated = ["generated", "--no-shrink", *options]
        report = check(plugin, *generated, f"--functions={FUNCTIONS}")
        if found := re.search(r"^; seed (\d+): (opt)?", report, re.MULTILINE):
            where = f"seed {found[1]}"
            if found[2]:
                return where, "invalid IR or a warning"
            alone = [f"--seed={found[1]}", "--functions=1"]
            report = check(plugin, *generated, "--prove", *alone)
            break
    else:
        tests = sorted((ROOT / "test").rglob("*.ll"))
        report = check(plugin, "files", "--every-pass", *tests)
        found = re.search(
            r"^(.*?\.ll): .*: (?:MISMATCH|REFUTED): ", report, re.MULTILINE
        )
        if not found:
            return execute(plugin)
        where = os.path.relpath(found[1], ROOT)
    names = ("mismatches", "refuted", "undecided")
    seen = [name for name in names if re.search(rf" [1-9]\d* {name}", report)]
    return where, ", ".join(seen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    names = parser.parse_args().names or list(MUTANTS)
    if unknown := [name for name in names if name not in MUTANTS]:
        parser.error(f"no mutant is called {unknown[0]}; they are {', '.join(MUTANTS)}")
    shutil.rmtree(WORK / "source", ignore_errors=True)
    for name in ("src", "python", "check/src", "check/execute"):
        shutil.copytree(ROOT / name, WORK / "source" / name, copy_function=shutil.copy)
    for name in ("Cargo.toml", "Cargo.lock", "build.rs", "check/Cargo.toml"):
        shutil.copy(ROOT / name, WORK / "source" / name)
    missed = 0
    for name in names:
        try:
            where, how = catch(build(MUTANTS[name]), MUTANTS[name])
        except (SetupError, ToolError) as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            return 2
        missed += not where
        print(
            f"{name}: {f'caught at {where}: {how}' if where else 'MISSED'}", flush=True
        )
    print(f"{len(names) - missed} of {len(names)} mutants caught")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
