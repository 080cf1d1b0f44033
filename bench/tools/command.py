"""What the scripts' command lines have in common."""

import argparse
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from gepsink._program import GepsinkError
from tools.toolchain import PLUGIN, SetupError, ToolError

Parser = argparse.ArgumentParser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def output_file(text: str) -> Path:
    """A long run should not end by finding that it can't be written."""
    if not Path(text).parent.is_dir() or Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is no file in an existing folder")
    return Path(text)


def add_jobs(parser: Parser, default: int = 1) -> None:
    note = "how many to work on at a time (default: %(default)s)"
    parser.add_argument(
        "--jobs", type=positive, default=default, metavar="N", help=note
    )


def add_match(parser: Parser, names: str = "files whose FOLDER/NAME.ll") -> None:
    note = f"only {names} contains a match"
    parser.add_argument("--match", type=pattern, default="", metavar="REGEX", help=note)


def add_plugin(parser: Parser, note: str = "default: this checkout's") -> None:
    def plugin(text: str) -> Path:
        if not Path(text).is_file():
            raise argparse.ArgumentTypeError(f"the plugin {text} is missing")
        return Path(text).resolve()

    parser.add_argument(
        "--plugin", type=plugin, default=PLUGIN, metavar="LIB.so", help=note
    )


def add_json(parser: Parser) -> None:
    note = "also write every kernel's figures"
    parser.add_argument("--json", type=output_file, metavar="OUT", help=note)


def add_page(parser: Parser) -> None:
    note = "also write this script's section of a page, such as docs/results.md"
    parser.add_argument("--page", type=output_file, metavar="FILE.md", help=note)


def fail_on(errors: Iterable[str]) -> int:
    """Print them, and return the exit status."""
    messages = list(errors)
    for message in messages:
        print(f"error: {message}", file=sys.stderr)
    return int(bool(messages))


def status_of(
    work: Callable[[argparse.Namespace], int], given: argparse.Namespace
) -> int:
    """It is 2 if the work could not be done."""
    try:
        return work(given)
    except (SetupError, ToolError, GepsinkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
