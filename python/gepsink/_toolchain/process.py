"""How external programs are run, and the two ways in which that fails."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

TIMEOUT_SECONDS = 300


class SetupError(Exception):
    """A prerequisite is missing, so the work cannot go on."""


class ToolError(Exception):
    """A program failed or timed out on one input."""

    def __init__(self, message: str, diagnostics: str = "") -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


def run(
    command: Sequence[str | Path],
    *,
    stdin: str = "",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT_SECONDS,
) -> subprocess.CompletedProcess[str]:
    """Run a program, with `env` added to the environment; raise if it fails."""
    name = Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            input=stdin,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(f"{name} timed out after {timeout:g} s") from None
    except OSError as error:
        raise SetupError(f"cannot run {name}: {error}") from None
    if result.returncode != 0:
        status = f"exit {result.returncode}"
        if result.returncode < 0:
            status = signal.strsignal(-result.returncode) or status
        message = f"{name} failed ({status}): {first_error(result.stderr)}"
        raise ToolError(message, result.stderr)
    return result


def first_error(stderr: str) -> str:
    """Pick the most telling line of a program's diagnostics."""
    pattern = r"(?:LLVM ERROR|error|fatal|Assertion|Running pass)[ :].*"
    match = re.search(pattern, stderr, re.IGNORECASE)
    line = match[0] if match else stderr.strip().partition("\n")[0]
    return line[:300]
