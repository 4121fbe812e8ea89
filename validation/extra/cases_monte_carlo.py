"""Launches of kernels/monte_carlo.cu."""

import numpy as np
from inputs import SMS, K, bits, launches_of, zeros

case = launches_of("monte_carlo.cu")
CASES = [
    case("monte_carlo_pi", 8 * SMS, 256, [zeros(1, np.uint32), 48]),
    case("monte_carlo_paths", 512, 256, [bits(256 * K), zeros(128 * K), 64], tolerance=1e-3),
    case("monte_carlo_transport", 2 * K, 128, [bits(512 * K), zeros(256 * K, np.int32)]),
]
