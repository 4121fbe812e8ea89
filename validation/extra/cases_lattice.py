"""Launches of kernels/lattice.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("lattice.cu")
CASES = [
    *(
        case(
            f"boltzmann_{name}",
            (side // 128, side),
            128,
            [uniform(9 * side * side, 0.1, 0.2, dtype), zeros(9 * side * side, dtype), side],
        )
        for name, dtype, side in [("planes", np.float32, K), ("interleaved", np.float32, K), ("fp64", np.float64, 512)]
    ),
    case("game_of_life", (64, 256), (32, 8), [integers(4 * M, 2, np.uint8), zeros(4 * M, np.uint8), 2 * K]),
]
