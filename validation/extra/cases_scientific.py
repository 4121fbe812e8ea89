"""Launches of kernels/scientific.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("scientific.cu")
CASES = [
    case("tridiagonal_fp64", 256, 64, [uniform(M, 3, 4, np.float64), uniform(M, dtype=np.float64), 16 * K, 64]),
    case(
        "lennard_jones_fp64",
        512,
        128,
        [uniform(192 * K, dtype=np.float64), integers(3 * M, 512), zeros(192 * K, np.float64), 64 * K, 48],
    ),
]
