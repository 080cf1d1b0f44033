"""Where the tools are, and the pinned packages that some of them come from."""
