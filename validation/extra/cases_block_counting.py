"""Launches of kernels/block_counting.cu."""

import numpy as np
from inputs import SMS, K, M, integers, launches_of, zeros

case = launches_of("block_counting.cu")
CASES = [
    case("count_by_atomics", 8 * SMS, 128, [integers(32 * M, 256, np.uint8), zeros(256, np.uint32), 16 * K]),
    case("count_by_sorting", 4 * SMS, 128, [integers(6 * M, 256, np.uint8), zeros(256, np.uint32), 3 * K]),
]
