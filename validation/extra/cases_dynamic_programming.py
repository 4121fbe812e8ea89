"""Launches of kernels/dynamic_programming.cu."""

import numpy as np
from inputs import K, M, integers, launches_of, zeros

case = launches_of("dynamic_programming.cu")
CASES = [
    case("edit_distance", 600, 128, [*[integers((600, 128), 4, np.uint8)] * 2, zeros(600, np.int32)]),
    case("floyd_warshall_step", (128, 128), (16, 16), [integers(4 * M, 1000), 2 * K, 77]),
    case("knapsack", 200, 512, [*[integers((200, 32), 900)] * 2, zeros(200, np.int32), 32, 8 * K], shared_bytes=64 * K),
]
