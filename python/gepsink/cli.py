"""The `gepsink` command. A first word that is no subcommand starts `gepsink FILE`."""

import sys
from collections.abc import Callable, Sequence

from gepsink._commands import check, compare, plan

# Each one's entry point, and its line in the help.
SUBCOMMANDS: dict[str, tuple[Callable[[Sequence[str]], int], str]] = {
    "compare": (compare.main, "show kernels' figures with and without the plugin"),
    "check": (check.main, "prove and trace what the plugin does to kernels"),
}


def main() -> int:
    words = sys.argv[1:]
    if words and words[0] in SUBCOMMANDS:
        return SUBCOMMANDS[words[0]][0](words[1:])
    lines = [f"  gepsink {name:<9} {line}" for name, (_, line) in SUBCOMMANDS.items()]
    return plan.main(words, "\n".join(["subcommands, for source or IR:", *lines]))
