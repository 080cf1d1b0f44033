"""Times Triton kernels on a GPU, with and without gepsink.

python -m gepsink.benchmark > times.md
"""
