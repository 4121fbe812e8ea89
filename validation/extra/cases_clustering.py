"""Launches of kernels/clustering.cu."""

import numpy as np
from inputs import SMS, K, M, integers, launches_of, uniform, zeros

case = launches_of("clustering.cu")
CASES = [
    case("kmeans_assign", K, 256, [uniform(4 * M), uniform((48, 16)), zeros(256 * K, np.int32), 256 * K, 48]),
    case(
        "kmeans_update",
        4 * SMS,
        256,
        [uniform(4 * M, 0, 1), integers(256 * K, 32), zeros(512), 256 * K],
        tolerance=1e-4,
    ),
    case("nearest_neighbours", 256, 128, [uniform(512 * K), uniform((128, 16)), zeros(32 * K), 32 * K, 128, 10]),
]
