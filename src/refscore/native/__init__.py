"""From a kernel's Python source to machine code, which runs without Numba being imported."""
