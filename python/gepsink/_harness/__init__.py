"""Checks and times kernels on a GPU, for `gepsink.benchmark` and for bench/gpu.

Each of those makes a list of `job.Job`, and hands it to `session.run`. This package
needs only the standard library and the GPU's driver.
"""
