"""Checks and times a kernel's variants, for `gepsink.benchmark` and for bench/gpu.

Each of those brings a `contest.Workload`, which holds all that touches the GPU. This
package needs only the standard library: one has PyTorch, the other CuPy and no wheel.
"""
