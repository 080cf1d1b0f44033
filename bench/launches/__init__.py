"""Real launches: the sizes, blocks, grids and data that a kernel's library gives it.

One description serves the executor and the GPU kit. `catalog.real_launch` finds a
kernel's. This package needs only NumPy, since the kit takes it to the GPU.
"""
