"""Launches of kernels/block_codecs.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, zeros

case = launches_of("block_codecs.cu")
CASES = [
    case("codec_zigzag_delta", 12 * K, 128, [integers(18 * M, 9000), zeros(18 * M, np.uint16)]),
    case("codec_unique", 3 * K, 256, [integers(3 * M, 2), zeros(3 * M, np.int32), zeros(3 * K, np.int32)]),
    case("codec_decode_runs", 2 * K, 128, [integers(512 * K, M), integers(512 * K, 32), zeros(16 * M, np.int32)]),
]
