"""Launches of kernels/atomics.cu."""

import numpy as np
from inputs import K, M, bits, integers, launches_of, skewed, uniform, zeros

case = launches_of("atomics.cu")
CASES = [
    *(
        case("compare_and_swap", n // 256, 256, [integers(n, slots), zeros(slots, np.uint32)], name)
        for name, n, slots in [("sparse", M, M), ("contended", 64 * K, 2 * K)]
    ),
    case("atomic_deposit", 4 * K, 256, [uniform(2 * M, 0, 254), zeros(64 * K)], tolerance=1e-4),
    case("atomic_group_by", 2 * K, 256, [skewed(512 * K, 4 * K), bits(512 * K), zeros(4 * K, np.uint64)]),
]
