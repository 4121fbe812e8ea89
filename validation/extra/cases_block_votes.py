"""Launches of kernels/block_votes.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("block_votes.cu")
CASES = [
    case(
        "vote_label_patches",
        (64, 48),
        (16, 16),
        [integers(768 * K, 3, np.uint8), zeros(768 * K, np.int32), zeros(3 * K, np.int32), K],
    ),
    case("vote_row_median", 4000, 640, [integers((4000, 640), 64 * K, np.uint16), zeros(4000, np.int32)]),
    case("vote_amax_history", 2 * K, 256, [uniform(6 * M), zeros(2, np.uint32), uniform(256, 0, 1), 3 * M]),
]
