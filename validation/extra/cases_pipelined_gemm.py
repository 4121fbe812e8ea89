"""Launches of kernels/pipelined_gemm.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("pipelined_gemm.cu")
CASES = [
    *(
        case(
            "sgemm_double_buffered",
            (n // 128, m // 128),
            256,
            [uniform((m, depth)), uniform((depth, n)), zeros((m, n)), n, depth],
            name,
        )
        for name, m, n, depth in [("wide", 2 * K, 3 * K, 384), ("deep", 512, 768, 2 * K)]
    ),
    *(
        case(
            "hgemm_three_stages",
            (n // 64, m // 128),
            128,
            [
                uniform((m, depth), dtype=np.float16),
                uniform((n, depth), dtype=np.float16),
                zeros((m, n), np.float16),
                n,
                depth,
            ],
            name,
            tolerance=2e-3,
            tier="tensor",
        )
        for name, m, n, depth in [("prefill", 2 * K, 3 * K, 768), ("decode", 128, 4 * K, 4 * K)]
    ),
]
