"""Builds real kernels from pinned packages, one to a file."""
