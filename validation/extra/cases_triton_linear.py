"""Launches of the Triton compiler's output for linear layers with a bias and a ReLU; see triton_model_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, M, bfloat16, integers, launches_of, uniform, zeros

CASES = [
    launches_of("triton_linear_int8.ptx")(
        "triton_linear",
        (16, 32),
        256,
        [
            integers((2 * K, 2 * K), 256, np.int8),
            integers((4 * K, 2 * K), 256, np.int8),
            integers(4 * K, K),
            zeros(8 * M, np.int32),
            4 * K,
            2 * K,
            *TRITON_SCRATCH,
        ],
        "int8",
        shared_bytes=98304,
        tier="hopper",
    ),
    launches_of("triton_linear_bf16.ptx")(
        "triton_linear",
        (32, 48),
        128,
        [
            bfloat16((4 * K, 768)),
            bfloat16((3 * K, 768)),
            uniform(3 * K),
            zeros(12 * M, np.float16),
            3 * K,
            768,
            *TRITON_SCRATCH,
        ],
        "bf16",
        shared_bytes=73728,
        tolerance=2e-3,
        tier="hopper",
    ),
    launches_of("triton_linear_tf32.ptx")(
        "triton_linear",
        (16, 16),
        128,
        [uniform((K, 2 * K)), uniform((K, 2 * K)), uniform(K), zeros(M), K, 2 * K, *TRITON_SCRATCH],
        "tf32",
        shared_bytes=49152,
        tolerance=2e-3,
        tier="hopper",
    ),
]
