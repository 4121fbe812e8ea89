"""Launches of the Triton compiler's output for generating one token at a time; see triton_model_kernels.py."""

import numpy as np
from inputs import TRITON_SCRATCH, K, M, bits, integers, launches_of, uniform, zeros

CASES = [
    launches_of("triton_split_k.ptx")(
        "triton_split_k",
        (96, 8),
        128,
        [
            uniform((16, 4 * K), dtype=np.float16),
            uniform((4 * K, 6 * K), dtype=np.float16),
            zeros((16, 6 * K)),
            6 * K,
            4 * K,
            *TRITON_SCRATCH,
        ],
        shared_bytes=20480,
        tolerance=1e-3,
        tier="tensor",
    ),
    launches_of("triton_dequantise.ptx")(
        "triton_dequantise",
        8 * K,
        128,
        [bits(2 * M), uniform(128 * K, dtype=np.float16), zeros(16 * M, np.float16), *TRITON_SCRATCH],
        shared_bytes=4096,
    ),
    *(
        launches_of("triton_paged_decode.ptx")(
            "triton_paged_decode",
            heads,
            128,
            [
                uniform((heads, 128), dtype=np.float16),
                *[uniform((6 * K, 32, 128), dtype=np.float16)] * 2,
                integers((heads, pages), 6 * K),
                zeros((heads, 128), np.float16),
                pages,
                *TRITON_SCRATCH,
            ],
            name,
            shared_bytes=2048,
            tolerance=2e-3,
        )
        for name, heads, pages in [("batch", 512, 16), ("single", 32, 64)]
    ),
]
