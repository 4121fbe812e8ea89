"""Launches of kernels/image_filters.cu."""

import numpy as np
from inputs import K, integers, launches_of, uniform, zeros

case = launches_of("image_filters.cu")
CASES = [
    case(
        "sobel_bytes",
        (120, 270),
        (32, 8),
        [integers((2160, 3840), 256, np.uint8), zeros((2160, 3840), np.uint8), 3840, 2160],
    ),
    case(
        "median_filter",
        (80, 45),
        (16, 16),
        [integers((720, 1280), 256, np.uint8), zeros((720, 1280), np.uint8), 1280, 720],
    ),
    case(
        "bilateral_filter",
        (64, 48),
        (16, 16),
        [uniform((768, K), 0, 1), zeros((768, K)), K, 768, 4, 0.1, 8.0],
        tolerance=1e-4,
    ),
    case("box_running_sum", 30, 64, [uniform((540, 1920)), zeros((540, 1920)), 1920, 540, 7]),
]
