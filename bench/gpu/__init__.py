"""The GPU kit: `compile` packs it on any machine, and `launch` runs it on a GPU."""
