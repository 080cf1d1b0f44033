"""Compiles kernels with and without a pipeline, and compares their figures."""
