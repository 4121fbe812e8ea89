"""Launches of the Triton compiler's output for sums along rows and columns; see triton_model_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, bfloat16, integers, launches_of, uniform, zeros

CASES = [
    launches_of("triton_residual_rms.ptx")(
        "triton_residual_rms",
        2 * K,
        512,
        [
            *[uniform((2 * K, 5120), dtype=np.float16)] * 2,
            uniform(5120, dtype=np.float16),
            zeros((2 * K, 5120), np.float16),
            5120,
            *TRITON_SCRATCH,
        ],
        shared_bytes=64,
        tolerance=2e-3,
    ),
    launches_of("triton_cross_entropy.ptx")(
        "triton_cross_entropy",
        K,
        256,
        [bfloat16((K, 32_000)), integers(K, 32_000), zeros(K), 32_000, *TRITON_SCRATCH],
        shared_bytes=32,
        tolerance=1e-4,
    ),
    launches_of("triton_bias_gradient.ptx")(
        "triton_bias_gradient",
        96,
        128,
        [uniform((4 * K, 3 * K), dtype=np.float16), zeros(3 * K), 4 * K, 3 * K, *TRITON_SCRATCH],
        shared_bytes=512,
    ),
]
