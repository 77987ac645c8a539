"""Running kernels as machine code, which comes prebuilt in the wheel or is compiled by `numba.njit`."""
