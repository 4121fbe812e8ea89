"""Launches of kernels/graphs.cu."""

from typing import Any

import numpy as np
from inputs import K, M, filled, integers, launches_of, uniform, zeros

case = launches_of("graphs.cu")
NODES = 256 * K


def graph(rng: np.random.Generator) -> list[Any]:
    """Most nodes have a few edges, and one in 128 has up to 200 more."""
    degrees = rng.integers(1, 12, NODES) + rng.integers(0, 200, NODES) * (rng.integers(0, 128, NODES) == 0)
    starts = np.concatenate([[0], np.cumsum(degrees)]).astype(np.int32)
    return [starts, integers(int(starts[-1]), NODES)(rng)]


def forest(rng: np.random.Generator) -> Any:
    return (rng.random(M) * np.arange(M)).astype(np.int32)


CASES = [
    *(
        case(
            "bfs_step",
            NODES * lanes // 256,
            256,
            [graph, integers(NODES, 6), zeros(NODES, np.int32), 2, lanes],
            f"lanes_{lanes}",
        )
        for lanes in (1, 32)
    ),
    case("pagerank_pull", NODES // 128, 128, [graph, uniform(NODES, 0, 1), zeros(NODES)]),
    case("relax_edges", NODES // 256, 256, [graph, integers(NODES, 1000), filled(NODES, 2**30)]),
    case("find_roots", 4 * K, 256, [forest, filled(M, -1)]),
]
