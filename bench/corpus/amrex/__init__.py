"""The multigrid kernels of AMReX, with its own headers and launch loops."""
