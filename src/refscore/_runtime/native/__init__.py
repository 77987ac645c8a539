"""Running kernels as machine code: the wheel's objects where they fit, and else `numba.njit`."""
