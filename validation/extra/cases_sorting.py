"""Launches of kernels/sorting.cu."""

from typing import Any

import numpy as np
from inputs import K, M, ascending, bits, launches_of, zeros

case = launches_of("sorting.cu")


def keys_and_starts(rng: np.random.Generator) -> list[Any]:
    keys = bits(2 * M)(rng)
    counts = np.bincount((keys & 255) * 2048 + np.arange(2 * M) // K, minlength=256 * 2048)
    return [keys, (np.cumsum(counts) - counts).astype(np.int32)]


CASES = [
    case("bitonic_shared", K, 512, [bits(M)]),
    case("bitonic_step", 16 * K, 256, [bits(8 * M), M, 4 * K]),
    case("radix_scatter", 512, 128, [keys_and_starts, zeros(2 * M, np.uint32)]),
    case("merge_path", 2 * K, 256, [*[ascending(bits(2 * M))] * 2, zeros(4 * M, np.uint32), 2 * M]),
]
