"""The command line, and the checks that the benchmark can start."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from gepsink._harness import session
from gepsink._harness.driver import DriverError
from gepsink._harness.job import matches


def cannot_start(cause: str) -> NoReturn:
    print(f"gepsink.benchmark: {cause}", file=sys.stderr)
    sys.exit(2)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m gepsink.benchmark",
        description="Check and time Triton kernels on a GPU, with and without gepsink.",
        epilog="Exits with 1 if a kernel failed, and with 2 if it could not start.",
    )
    parser.add_argument(
        "--compile-only",
        choices=("gfx942", "sm_90"),
        help="print static counts; needs no GPU",
    )
    return session.parse(parser, arguments)


def check_triton() -> None:
    try:
        import triton

        from gepsink.triton import OLDEST_TRITON
    except ImportError as error:
        cannot_start(f"Triton 3.6 or later is needed: {error}")
    if list(map(int, triton.__version__.split(".")[:2])) < OLDEST_TRITON:
        cannot_start(f"Triton 3.6 or later is needed, not {triton.__version__}")
    if triton.knobs.runtime.interpret:
        cannot_start("Triton's interpreter compiles nothing: unset TRITON_INTERPRET")


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    check_triton()
    from gepsink.benchmark._launches import LAUNCHES
    from gepsink.benchmark._runs import compile_only, measure

    launches = [launch for launch in LAUNCHES if matches(options.match, launch.name)]
    if not launches:
        names = ", ".join(launch.name for launch in LAUNCHES)
        cannot_start(f"no kernel matches {options.match!r}. The kernels are {names}.")
    if options.compile_only:
        return compile_only(launches, options.compile_only)
    try:
        return measure(launches, session.find_gpu(), options)
    except DriverError as error:
        cannot_start(f"{error}. --compile-only needs none.")
    except OSError as error:
        cannot_start(str(error))


if __name__ == "__main__":
    sys.exit(main())
