"""Launches of kernels/running_totals.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("running_totals.cu")
CASES = [
    *(
        case("dot_volatile_tail", blocks, 256, [uniform(n), uniform(n), zeros(blocks), n], name)
        for name, n, blocks in [("short", 128 * K, 64), ("long", 24 * M, K)]
    ),
    case("scan_coarsened", 6000, 128, [integers((6000, 1920), 100), zeros((6000, 1920), np.int32)]),
    case(
        "integral_rows",
        (1, 270),
        (32, 4),
        [integers((1080, 1920), 256, np.uint8), zeros((1080, 1920), np.uint32), 1920],
    ),
]
