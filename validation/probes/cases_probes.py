"""Launches of kernels/probes.cu."""

import numpy as np
from corpus import Case
from inputs import K, M, launches_of, zeros

case = launches_of("probes.cu")
THREADS = 132 * 8 * K


def slots(kernel: str, block: int, rotates: int) -> Case:
    return case(kernel, THREADS // block, block, [zeros(THREADS), 2048, rotates], f"{block}_{rotates}")


def tile(width: int, mode: int) -> Case:
    grid, block = (4 * K // width, 4 * width), (width, 128 // width)
    return case("tile", grid, block, [zeros(8 * M), zeros(8 * M), 4 * K, mode], f"{width}_{mode}")


CASES = [
    *(slots("slots", block, rotates) for block, rotates in [(256, 0), (256, 1), (1024, 1), (128, 1)]),
    slots("slots_half", 256, 0),
    *(case(f"aos{fields}", 2 * M // fields // 256, 256, [zeros(2 * M, np.float32)]) for fields in (2, 3, 8, 32)),
    *(case(f"mufu{others}", 2112, 256, [zeros(2112 * 256), 128]) for others in (2, 6, 10)),
    *(tile(width, mode) for width, mode in [(8, 1), (8, 2), (8, 3), (16, 3), (32, 3)]),
]
