"""Launches of kernels/direct_sums.cu."""

import numpy as np
from inputs import K, launches_of, uniform, zeros

case = launches_of("direct_sums.cu")
CASES = [
    case("coulomb_slice", (8, 64), (16, 8), [zeros((512, 512)), 512, 1000, 0.1], tolerance=1e-4),
    case("mri_fourier_sum", 384, 256, [*[uniform(96 * K, -0.1, 0.1)] * 3, zeros(192 * K), K], tolerance=1e-3),
    case("pair_histogram", (48, 48), 256, [uniform((12 * K, 3)), zeros(256, np.uint32)]),
]
