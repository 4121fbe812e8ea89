"""Launches of kernels/tensor_tiles.cu."""

import numpy as np
from inputs import K, M, bfloat16, bits, launches_of, zeros

case = launches_of("tensor_tiles.cu")
CASES = [
    *(
        case(
            "tensor_bfloat16",
            (n // 64, m // 64),
            128,
            [bfloat16((m, depth)), bfloat16((n, depth)), zeros((m, n)), n, depth],
            name,
            tolerance=1e-3,
            tier="tensor",
        )
        for name, m, n, depth in [("square", 2 * K, 2 * K, 512), ("skinny", 64, 4 * K, 2 * K)]
    ),
    case("tensor_int8", (32, 32), 128, [bits(512 * K), bits(512 * K), zeros(4 * M, np.int32), 2 * K, K], tier="tensor"),
]
