"""Finds and runs the programs on the user's machine. Nothing is downloaded."""
