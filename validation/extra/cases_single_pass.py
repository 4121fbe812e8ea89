"""Launches of kernels/single_pass.cu."""

import numpy as np
from inputs import K, M, bits, integers, launches_of, zeros

case = launches_of("single_pass.cu")
CASES = [
    case("look_back_scan", 4 * K, 256, [integers(4 * M, 100), zeros(4 * K, np.uint32), zeros(1, np.int32)]),
    case("last_block_sum", 2 * K, 32, [bits(4 * M), zeros(2 * K, np.uint32), *[zeros(1, np.uint32)] * 2, 4 * M]),
]
