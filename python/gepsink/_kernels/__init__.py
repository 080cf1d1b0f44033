"""Takes a kernel from source to IR, to machine code, and to its figures."""
