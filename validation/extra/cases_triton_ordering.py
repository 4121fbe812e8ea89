"""Launches of the Triton compiler's output for scans, sorts and selections; see triton_model_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, M, integers, launches_of, uniform, zeros

CASES = [
    launches_of("triton_cumsum.ptx")(
        "triton_cumsum", 1500, 256, [uniform((1500, 4 * K)), zeros((1500, 4 * K)), *TRITON_SCRATCH], shared_bytes=128
    ),
    launches_of("triton_sort.ptx")(
        "triton_sort", 4 * K, 128, [integers(2 * M, M), zeros(2 * M, np.int32), *TRITON_SCRATCH], shared_bytes=2048
    ),
    launches_of("triton_route.ptx")(
        "triton_route",
        2 * K,
        128,
        [uniform((32 * K, 128)), zeros((32 * K, 8), np.int32), *TRITON_SCRATCH],
        shared_bytes=64,
    ),
]
