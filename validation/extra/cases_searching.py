"""Launches of kernels/searching.cu."""

import numpy as np
from inputs import K, M, ascending, bits, integers, launches_of, uniform, zeros

case = launches_of("searching.cu")
CASES = [
    *(
        case("binary_search", 4 * K, 256, [ascending(bits(n)), queries, zeros(M, np.int32), n], name)
        for name, n, queries in [
            ("small", 4 * K, bits(M)),
            ("large", 4 * M, bits(M)),
            ("sorted", 4 * M, ascending(bits(M))),
        ]
    ),
    case("text_search", 16 * K, 256, [integers(4 * M + 8, 4, np.int8), integers(8, 4, np.int8), zeros(1, np.int32), 8]),
    case(
        "decision_forest",
        256,
        256,
        [uniform(2 * M), integers(16 * K, 32), uniform(16 * K), zeros(64 * K, np.int32), 16],
    ),
]
