"""Launches of kernels/hash_tables.cu."""

from typing import Any

import numpy as np
from inputs import K, M, bits, integers, launches_of, zeros

case = launches_of("hash_tables.cu")


def half_full_table(rng: np.random.Generator) -> Any:
    return bits(8 * M)(rng) * integers(8 * M, 2, np.uint32)(rng)


CASES = [
    case("hash_insert", 4 * K, 256, [bits(M), zeros(2 * M, np.uint32), 2 * M - 1]),
    case("hash_probe", 8 * K, 256, [bits(2 * M), half_full_table, zeros(2 * M, np.int32), 8 * M - 1]),
    case("bloom_insert", 4 * K, 256, [bits(M), zeros(512 * K, np.uint32), 512 * K - 1]),
]
