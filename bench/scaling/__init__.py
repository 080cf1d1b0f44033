"""Measures how the passes grow with their input."""
