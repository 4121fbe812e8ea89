"""Launches of kernels/training_steps.cu."""

import numpy as np
from inputs import SMS, K, M, bfloat16, launches_of, uniform, zeros

case = launches_of("training_steps.cu")
CASES = [
    case(
        "adamw_step",
        16 * SMS,
        512,
        [
            uniform(10 * M),
            uniform(10 * M, dtype=np.float16),
            uniform(10 * M),
            uniform(10 * M, 0.01, 1),
            0.01,
            20,
            10 * M,
        ],
        tolerance=1e-4,
    ),
    case("gelu_backward", 6 * K, 128, [uniform(3 * M, -4, 4), uniform(3 * M)], tolerance=1e-4),
    case("momentum_packed", 12 * K, 256, [bfloat16(24 * M)] * 3),
    case("channel_moments", 96, 512, [uniform((32, 96, 3136)), zeros((96, 2)), 32, 3136], tolerance=1e-4),
]
