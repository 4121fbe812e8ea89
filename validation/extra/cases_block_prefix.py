"""Launches of kernels/block_prefix.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("block_prefix.cu")
CASES = [
    case("prefix_long_rows", 200, 256, [integers(200 * 48 * K, 100), zeros(200 * 48 * K, np.int32), 48 * K]),
    case(
        "prefix_selective",
        4 * K,
        128,
        [uniform(4 * M), uniform(4 * M, 0, 0.2), uniform(32 * K, -4, -1), zeros(4 * M)],
        tolerance=1e-4,
    ),
    case("prefix_segment_sums", 20 * K, 256, [uniform(5 * M), integers(5 * M, 6, np.uint8), zeros(5 * M)]),
    case("prefix_row_energy", 9000, 192, [uniform((9000, 1500)), zeros(9000, np.float64), 1500]),
]
