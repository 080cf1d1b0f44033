"""Build each mutant of the plugin, and report which checkers catch it."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from mutants import MUTANTS, Mutant
from tools.toolchain import ROOT, SetupError, ToolError, checker_command, run

WORK = ROOT / "target/mutants"
FUNCTIONS = 5_000
EXECUTED_KERNELS = 48
# Most mutants are caught early, so the search goes by so many at a time.
FUNCTIONS_AT_ONCE = 200
KERNELS_AT_ONCE = 4

# Where a fault was found, and what the checkers say of it.
Catch = tuple[str, str]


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


def findings(report: str) -> str:
    names = ("mismatches", "refuted", "undecided")
    return ", ".join(it for it in names if re.search(rf" [1-9]\d* {it}", report))


def in_generated(plugin: Path, *options: str) -> Iterator[Catch]:
    generated = ["generated", "--no-shrink", *options]
    for seed in range(0, FUNCTIONS, FUNCTIONS_AT_ONCE):
        some = [f"--seed={seed}", f"--functions={FUNCTIONS_AT_ONCE}"]
        report = check(plugin, *generated, *some)
        found = re.search(r"^; seed (\d+): (opt)?", report, re.MULTILINE)
        if found and found[2]:
            yield f"seed {found[1]}", "invalid IR or a warning"
        elif found:
            alone = ["--prove", f"--seed={found[1]}", "--functions=1"]
            yield f"seed {found[1]}", findings(check(plugin, *generated, *alone))


def in_tests(plugin: Path) -> Iterator[Catch]:
    for test in sorted((ROOT / "test").rglob("*.ll")):
        report = check(plugin, "files", "--every-pass", test)
        if re.search(r": (MISMATCH|REFUTED): ", report):
            yield str(test.relative_to(ROOT)), findings(report)


def in_executed(plugin: Path) -> Iterator[Catch]:
    for seed in range(0, EXECUTED_KERNELS, KERNELS_AT_ONCE):
        command = [str(ROOT / "ci/execute"), f"--plugin={plugin}", "--every-plan"]
        command += [f"--seed={seed}", f"--generated={KERNELS_AT_ONCE}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode not in (0, 1):
            raise ToolError(result.stderr.strip())
        if found := re.search(r"(\w+: seed \d+): .*: OUTPUT DIFFERS", result.stdout):
            yield found[1], "the executor's output differs"


def catches(plugin: Path, mutant: Mutant) -> Iterator[Catch]:
    """The quickest searches come first."""
    if not mutant.needs_execution:
        if mutant.plan:
            passes = f"--passes=gepsink<plan={mutant.plan};any-target>"
            yield from in_generated(plugin, passes)
        yield from in_generated(plugin)
        yield from in_tests(plugin)
    yield from in_executed(plugin)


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
            mutant = MUTANTS[name]
            where, how = next(catches(build(mutant), mutant), ("", ""))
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
