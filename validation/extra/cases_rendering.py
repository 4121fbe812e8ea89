"""Launches of kernels/rendering.cu."""

import numpy as np
from inputs import M, integers, launches_of, uniform, zeros

case = launches_of("rendering.cu")
CASES = [
    case("ray_march", (48, 96), (16, 8), [zeros(768 * 768), 768]),
    case("ray_spheres", (48, 48), (16, 16), [uniform((48, 4), 0, 1), zeros((768, 768, 4), np.uint8), 768, 48]),
    case("ray_volume", (32, 32), (16, 16), [integers(16 * M, 256, np.uint8), zeros(512 * 512), 512]),
]
