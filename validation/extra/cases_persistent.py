"""Launches of kernels/persistent.cu."""

import numpy as np
from inputs import SMS, K, M, launches_of, skewed, uniform, zeros

case = launches_of("persistent.cu")
BLOCK_TASKS = [uniform(M, 0.1, 0.9), skewed(4 * K, 1000), 4 * K]

CASES = [
    case("persistent_strided", 2 * SMS, 256, BLOCK_TASKS),
    case("work_queue_blocks", 2 * SMS, 256, [*BLOCK_TASKS, zeros(1, np.int32)]),
    case("work_queue_warps", 4 * SMS, 128, [uniform(M, 0.1, 0.9), skewed(32 * K, 500), 32 * K, zeros(1, np.int32)]),
]
