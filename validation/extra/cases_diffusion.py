"""Launches of kernels/diffusion.cu."""

import numpy as np
from inputs import K, M, launches_of, uniform, zeros

case = launches_of("diffusion.cu")
CASES = [
    case("chip_temperature", (103, 103), (16, 16), [uniform(M, 0, 1), uniform(M, 70, 90), zeros(M), K, 3]),
    case("speckle_coefficients", 8 * K, 512, [uniform(4 * M, 1, 2), *[zeros(4 * M)] * 5, 2 * K, 0.3], tolerance=1e-5),
    case(
        "red_black_sor",
        (48, 768),
        (32, 4),
        [uniform(9 * M, dtype=np.float64), uniform(9 * M, dtype=np.float64), 3 * K, 1, 1.7],
    ),
]
