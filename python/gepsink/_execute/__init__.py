"""Executes gfx942 machine code on the CPU, all lanes, and models its time.

It shares no code with the planner or its model. `comparison.compare` is the way in,
check/execute is the interpreter, and docs/executor.md describes the method.
"""
