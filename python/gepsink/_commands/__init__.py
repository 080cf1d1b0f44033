"""The subcommands of `gepsink`. Each has a `main` from its words to an exit status."""
