"""The science set: ordinary scientific and image kernels, a module for each source."""
