"""Runs the executor on files of kernels."""
