"""Launches of kernels/vision_layers.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("vision_layers.cu")
TILES = 2 * K * 28 * 28
CASES = [
    case("im2col", 1568, 512, [uniform((256, 112, 112)), zeros((256 * 9, 56, 56)), 112, 3, 2, 56, 256 * 56 * 56]),
    case(
        "depthwise_half2",
        (7, 28, 32),
        (72, 4),
        [
            uniform((32, 28, 28, 144), dtype=np.float16),
            uniform((25, 144), dtype=np.float16),
            zeros((32, 28, 28, 144), np.float16),
            28,
        ],
    ),
    case("winograd_input", TILES // 256, 256, [uniform((2 * K, 58, 58)), zeros((16, TILES)), 28, TILES]),
    case("global_average_pool", 512, 256, [uniform((128 * K, 49)), zeros(128 * K), 49], tolerance=1e-5),
]
