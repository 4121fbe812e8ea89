"""Launches of kernels/integrators.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("integrators.cu")
CASES = [
    case(
        "hodgkin_huxley",
        80,
        128,
        [uniform((10 * K, 4), 0.05, 0.4, np.float64), uniform(10 * K, 0, 10, np.float64), 40, 0.01],
        tolerance=1e-9,
    ),
    case("lorenz96_spilling", 396, 256, [uniform((40, 396 * 256), -2, 6), 396 * 256, 12, 0.01]),
    case(
        "kepler_newton",
        3907,
        256,
        [uniform(10**6, 0, 3.1, np.float64), uniform(10**6, 0, 0.95, np.float64), zeros(10**6, np.float64), 10**6],
        tolerance=1e-9,
    ),
]
