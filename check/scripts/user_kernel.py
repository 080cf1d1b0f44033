"""`gepsink check`, with the tools and the plugin of this checkout."""

import sys

from gepsink._commands import check
from tools.pinned import command_options
from tools.toolchain import Z3

if __name__ == "__main__":
    sys.exit(check.main([*command_options(), f"--z3={Z3}", *sys.argv[1:]]))
