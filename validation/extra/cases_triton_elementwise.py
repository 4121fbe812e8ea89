"""Launches of the Triton compiler's output for element-wise kernels; see triton_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, M, launches_of, uniform, zeros

CASES = [
    launches_of("triton_swiglu.ptx")(
        "triton_swiglu",
        8 * K,
        128,
        [*[uniform(8 * M, -3, 3, np.float16)] * 2, zeros(8 * M, np.float16), 8 * M, *TRITON_SCRATCH],
        tolerance=2e-3,
    ),
    launches_of("triton_dropout.ptx")(
        "triton_dropout", 8 * K, 128, [uniform(8 * M), zeros(8 * M), 8 * M, *TRITON_SCRATCH]
    ),
]
