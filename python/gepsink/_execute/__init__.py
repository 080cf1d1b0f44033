"""Finds launches for a kernel, and compares its compilations on them.

The executor, check/execute, runs the machine code and models its time. Neither shares
code with the planner or its model. `comparison` is the way in, and docs/checking.md
describes the method.
"""
