"""What the set-up says about a machine that it must not change."""

from tools.toolchain import LLVM_PREFIX


def test_a_ready_machine_is_left_alone(ci):
    result = ci("setup")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_an_incomplete_llvm_has_exactly_its_missing_parts_named(ci, folder):
    (folder / "bin").mkdir()
    for tool in ("opt", "clang", "clang-format", "ld.lld"):
        (folder / "bin" / tool).symlink_to(LLVM_PREFIX / "bin" / tool)
    (folder / "share/clc").mkdir(parents=True)
    result = ci("setup", LLVM_PREFIX=str(folder))
    assert result.stderr.splitlines()[1:] == [
        f"setup:   {folder}/include/llvm/IR/Module.h (Debian package llvm-22-dev)",
        f"setup:   {folder}/bin/FileCheck (Debian package llvm-22-tools)",
    ]
    assert result.returncode == 2
