"""Launches of kernels/matrix_loops.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("matrix_loops.cu")
CASES = [
    case("bicg_both", 16, 128, [uniform((2000, 2000)), uniform(2000), uniform(2000), zeros(2000), zeros(2000), 2000]),
    case(
        "syr2k_naive",
        (10, 40),
        (32, 8),
        [uniform((320, 100)), uniform((320, 100)), uniform((320, 320)), 320, 100, 1.5, 0.5],
    ),
    case(
        "covariance_fp64",
        (32, 32),
        (16, 16),
        [
            uniform((600, 512), dtype=np.float64),
            uniform(512, dtype=np.float64),
            zeros((512, 512), np.float64),
            600,
            512,
        ],
    ),
    case("gram_schmidt_project", 16, 256, [uniform((384, 4 * K)), uniform(384), zeros(4 * K), 384, 4 * K, 100]),
]
