"""Builds real files as a user would, and judges the final device objects."""
