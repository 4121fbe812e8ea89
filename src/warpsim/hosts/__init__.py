"""Running users' code as it is: whole programs, Triton, Numba and pytest."""
