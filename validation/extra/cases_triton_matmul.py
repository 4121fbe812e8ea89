"""Launches of the Triton compiler's output for a half-precision matrix product; see triton_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, M, launches_of, uniform, zeros

ARGUMENTS = [*[uniform(2 * M, dtype=np.float16)] * 2, zeros(4 * M, np.float16), 2 * K, K, *TRITON_SCRATCH]
CASES = [
    launches_of(f"triton_matmul_{bm}x{bn}x{bk}.ptx")(
        "triton_matmul",
        (2 * K // bn, 2 * K // bm),
        block,
        ARGUMENTS,
        f"{bm}x{bn}x{bk}",
        shared_bytes=shared,
        tolerance=2e-3,
        tier=tier,
        sweep="triton_tiles",
    )
    for bm, bn, bk, block, shared, tier in [
        (32, 64, 32, 64, 12288, "tensor"),
        (64, 64, 32, 128, 24576, "hopper"),
        (64, 128, 64, 128, 73728, "hopper"),
        (128, 128, 32, 128, 49152, "hopper"),
        (128, 256, 64, 256, 147456, "hopper"),
    ]
]
