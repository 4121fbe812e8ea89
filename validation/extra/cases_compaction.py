"""Launches of kernels/compaction.cu."""

import numpy as np
from inputs import K, M, ascending, bits, integers, launches_of, uniform, zeros

case = launches_of("compaction.cu")
CASES = [
    *(
        case(
            "compact_blocks",
            4 * M // block,
            block,
            [uniform(4 * M, 0, 1), zeros(4 * M), zeros(4 * M // block, np.int32), threshold],
            name,
        )
        for name, block, threshold in [("half", 256, 0.5), ("rare", 1024, 0.99)]
    ),
    case("expand_runs", K, 256, [ascending(integers(256 * K + 1, 4 * M)), bits(256 * K), zeros(4 * M, np.int32)]),
    case(
        "scatter_permutation",
        16 * K,
        256,
        [lambda rng: rng.permutation(4 * M).astype(np.int32), uniform(4 * M), zeros(4 * M)],
    ),
]
