"""Launches of kernels/fields_and_fluids.cu."""

import numpy as np
from inputs import K, M, launches_of, uniform, zeros

case = launches_of("fields_and_fluids.cu")
CASES = [
    case("fdtd_magnetic", (6, 45, 180), (32, 4), [*[uniform(180**3)] * 6, 180, 0.5]),
    case(
        "shallow_water_fp64",
        (64, 64),
        (16, 16),
        [uniform(3 * M, 1, 2, np.float64), zeros(3 * M, np.float64), K, 0.01],
        tolerance=1e-12,
    ),
    case("advect_velocity", (64, 256), (32, 8), [uniform(8 * M), zeros(8 * M), 2 * K, 12.0]),
]
