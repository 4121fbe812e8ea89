"""Launches of kernels/triangular.cu."""

import numpy as np
from inputs import K, M, bits, launches_of, uniform, zeros

case = launches_of("triangular.cu")
CASES = [
    case("triangular_product", 512, 256, [uniform(16 * M), uniform(4 * K), zeros(4 * K), 4 * K]),
    case("triangular_gram", (64, 64), (16, 16), [uniform((192, K)), zeros(M), K, 192]),
    case("triangular_inversions", 64, 128, [bits(8 * K), zeros(8 * K, np.int32)]),
]
