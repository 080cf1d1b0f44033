"""Fixtures that run the project's scripts as a user would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tools import packages
from tools.toolchain import LLVM_PREFIX

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = Path(os.environ.get("GEPSINK_PLUGIN") or ROOT / "target/release/libgepsink.so")


def run(command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, check=False, **options
    )


def succeed(command, **options):
    result = run(command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "a folder with spaces"
    path.mkdir()
    return path


@pytest.fixture
def compare(folder):
    script = [sys.executable, ROOT / "bench/compare", "--plugin", PLUGIN]
    return lambda *arguments: run([*script, *arguments], cwd=folder)


@pytest.fixture
def ci(folder):
    def run_script(name, *arguments, **variables):
        command = [ROOT / "ci" / name, *arguments]
        return run(command, cwd=folder, env={**os.environ, **variables})

    return run_script


@pytest.fixture
def bench(folder):
    return lambda name, *arguments: run([ROOT / "bench" / name, *arguments], cwd=folder)


@pytest.fixture
def quick_builds(monkeypatch):
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
    monkeypatch.setenv("CXXFLAGS", "-O0")


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository, outside the checkout, with the files as they are now."""
    path = tmp_path_factory.mktemp("source") / "gepsink"
    shutil.copytree(
        ROOT, path, ignore=shutil.ignore_patterns("target", ".?*", "__pycache__")
    )
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "All"]):
        subprocess.run(["git", *identity, *command], cwd=path, check=True)
    return path


@pytest.fixture(scope="session")
def wheel():
    """The wheel, built as docs/triton.md says."""
    folder = ROOT / "target/wheel/dist"
    shutil.rmtree(folder, ignore_errors=True)
    maturin = Path(sys.executable).with_name("maturin")
    # As ci/env.sh has them, so that nothing is compiled again.
    options = ["--release", "--target-dir", "target/wheel", "-o", folder]
    variables = os.environ | {"LLVM_SYS_221_PREFIX": str(LLVM_PREFIX)}
    subprocess.run([maturin, "build", *options], cwd=ROOT, env=variables, check=True)
    (path,) = folder.glob("*.whl")
    return path


def install_in_new_environment(folder, requirement):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", requirement], check=True)
    return folder / "bin/python"


@pytest.fixture(scope="session")
def wheel_python(request, tmp_path_factory):
    """A Python outside the checkout that has the wheel, and nothing else."""
    if ready := os.environ.get("GEPSINK_WHEEL_PYTHON"):
        return Path(ready)
    folder = tmp_path_factory.mktemp("a venv")
    return install_in_new_environment(folder, request.getfixturevalue("wheel"))


@pytest.fixture
def in_triton(wheel_python, folder):
    """Run that Python with a version of Triton. A test's runs share a cache."""

    def run_python(version, *arguments, **more):
        variables = {
            "PYTHONPATH": str(packages.wheel("triton", version)),
            "TRITON_CACHE_DIR": str(folder / "cache"),
            "TRITON_DEFAULT_FP_FUSION": "1",
            "TRITON_DISABLE_LINE_INFO": "0",
        }
        variables = os.environ | variables | more
        return run([wheel_python, *arguments], cwd=folder, env=variables)

    return run_python


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    from project import install

    return install(tmp_path_factory.mktemp("a prefix"))


@pytest.fixture
def project(prefix, folder):
    from project import Project

    return Project(prefix, folder)


@pytest.fixture
def lambdas(project):
    """The same, with kernels that launchers make of lambdas and functors."""
    from project import HERE

    shutil.copy(HERE / "launcher.h", project.folder)
    shutil.copy(HERE / "lambdas.hip", project.source)
    return project
