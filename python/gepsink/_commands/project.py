"""What the subcommands for a whole project share."""

import argparse
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from gepsink._program import GepsinkError
from gepsink._report import say

BUILD_HELP = (
    "a shell command that compiles every GPU file each time, such as 'make -B';"
    " leave it out for Triton"
)


def new_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        f"gepsink {name}", description=description, allow_abbrev=False
    )


def at_least(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} up"
            )
        return int(text)

    return parse


def add_timeout(parser: argparse.ArgumentParser) -> None:
    text = "a test that takes longer has failed"
    parser.add_argument("--timeout", type=at_least(1), metavar="SECONDS", help=text)


def require_writable(file: Path) -> None:
    """Before work that takes long."""
    try:
        tempfile.TemporaryFile(dir=file.parent).close()
    except OSError as error:
        raise GepsinkError(f"cannot write {file}: {error.strerror}") from None


def exit_status(work: Callable[[], int], when_interrupted: str = "") -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        return work()
    except BrokenPipeError:
        # The reader has had enough, as head does.
        sys.stdout = sys.stderr
        return 0
    except (GepsinkError, OSError) as error:
        say(f"gepsink: error: {error}")
        return 1
    except KeyboardInterrupt:
        say(f"gepsink: interrupted. {when_interrupted}")
        return 130
