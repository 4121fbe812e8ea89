"""Launches of kernels/particle_cells.cu."""

from typing import Any

import numpy as np
from inputs import K, M, integers, launches_of, uniform, zeros

SIDE = 48


def sorted_particles(rng: np.random.Generator) -> list[Any]:
    """Positions in the order of their cells, and where each cell starts."""
    positions = uniform((384 * K, 4), 0, SIDE - 0.01)(rng)
    cells = positions[:, :3].astype(np.int64) @ [1, SIDE, SIDE * SIDE]
    order = np.argsort(cells, kind="stable")
    return [positions[order], np.searchsorted(cells[order], np.arange(SIDE**3 + 1)).astype(np.int32)]


def nearly_sorted(rng: np.random.Generator) -> Any:
    return np.argsort(np.arange(2 * M) + integers(2 * M, 5000)(rng), kind="stable").astype(np.int32)


case = launches_of("particle_cells.cu")
CASES = [
    case(
        "bin_particles", 8 * K, 256, [uniform(8 * M, 0, SIDE - 0.01), zeros(2 * M, np.int32), zeros(SIDE**3, np.int32)]
    ),
    case("reorder_particles", 8 * K, 256, [nearly_sorted, uniform(8 * M), uniform(8 * M), zeros(8 * M), zeros(8 * M)]),
    case("smoothed_density", 3 * K, 128, [sorted_particles, zeros(384 * K)]),
]
