"""Launches of kernels/sparse_formats.cu."""

from typing import Any

import numpy as np
from inputs import K, M, ascending, integers, launches_of, skewed, uniform, zeros

ROWS = 500_000


def banded_columns(rng: np.random.Generator) -> Any:
    """Rows of 6 to 16 entries near the diagonal, padded with -1."""
    slot = np.arange(16)[:, None]
    columns = (np.arange(ROWS) + (slot - 8) * 200 + integers((16, ROWS), 24)(rng)) % ROWS
    return np.where(slot < 6 + integers(ROWS, 11)(rng), columns, -1).astype(np.int32)


case = launches_of("sparse_formats.cu")
CASES = [
    case(
        "ell_product",
        ROWS // 256 + 1,
        256,
        [
            banded_columns,
            uniform(16 * ROWS, dtype=np.float64),
            uniform(ROWS, dtype=np.float64),
            zeros(ROWS, np.float64),
            ROWS,
            16,
        ],
    ),
    case(
        "coo_segmented",
        16 * K,
        256,
        [ascending(skewed(4 * M, 256 * K)), integers(4 * M, 256 * K), uniform(4 * M), uniform(256 * K), zeros(256 * K)],
        tolerance=1e-4,
    ),
    case(
        "block_sparse_product",
        2 * K,
        128,
        [
            ascending(integers(64 * K + 1, 768 * K)),
            integers(768 * K, 64 * K),
            uniform(12 * M),
            uniform(256 * K),
            zeros(256 * K),
        ],
    ),
    case(
        "sparse_times_dense",
        (1, 8 * K),
        (64, 4),
        [
            ascending(integers(32 * K + 1, 512 * K)),
            integers(512 * K, 32 * K),
            uniform(512 * K),
            uniform(2 * M),
            zeros(2 * M),
        ],
    ),
]
