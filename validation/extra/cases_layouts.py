"""Launches of kernels/layouts.cu."""

import numpy as np
from inputs import SMS, K, M, integers, launches_of, uniform, zeros

case = launches_of("layouts.cu")
CASES = [
    case("drift_structs", 8 * K, 256, [uniform(16 * M), 0.125]),
    case("drift_arrays", 8 * K, 256, [uniform(6 * M), uniform(6 * M), 0.125, 2 * M]),
    case("rgb_to_grey", 16 * K, 512, [integers(24 * M, 256, np.uint8), zeros(8 * M, np.uint8)]),
    case("chunk_per_thread", 512, 128, [uniform(4 * M), zeros(4 * M), 64]),
    case("fill_vectors", 16 * SMS, 256, [zeros(20 * M), 1.5, 5 * M]),
]
