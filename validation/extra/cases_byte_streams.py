"""Launches of kernels/byte_streams.cu."""

import numpy as np
from inputs import K, M, ascending, bits, integers, launches_of, skewed, zeros

case = launches_of("byte_streams.cu")
CASES = [
    case("base64_encode", 4 * K, 256, [integers(3 * M, 256, np.uint8), zeros(4 * M, np.uint8)]),
    case(
        "utf8_decode",
        K,
        128,
        [
            integers(4 * M, 140, np.uint8),
            ascending(integers(128 * K + 1, 4 * M)),
            zeros(4 * M, np.int32),
            zeros(128 * K, np.int32),
        ],
    ),
    case(
        "automaton_match",
        512,
        128,
        [bits(4 * M), lambda rng: skewed((2 * K, 256), 2 * K)(rng).astype(np.uint16), zeros(64 * K, np.int32), 16],
    ),
    case("golomb_decode", 256, 128, [bits((130, 32 * K)), zeros((256, 32 * K), np.uint8), 32 * K, 256]),
]
