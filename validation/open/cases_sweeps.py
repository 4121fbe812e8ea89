"""Tuning problems: within a sweep the job and its inputs are the same, and only the configuration changes."""

from typing import Any

import numpy as np
from corpus import Case

f32, i32 = np.float32, np.int32
GEMM_SIDE, GEMM_DEPTH = 1536, 512
WIDTH, HEIGHT = 4000, 3000
SPARSE_ROWS = 1 << 18


def gemm_args(rng: np.random.Generator) -> list[Any]:
    a, b = (rng.random(shape, f32) - f32(0.5) for shape in [(GEMM_SIDE, GEMM_DEPTH), (GEMM_DEPTH, GEMM_SIDE)])
    return [a, b, np.zeros((GEMM_SIDE, GEMM_SIDE), f32), i32(GEMM_SIDE), i32(GEMM_SIDE), i32(GEMM_DEPTH)]


def stencil_args(rng: np.random.Generator) -> list[Any]:
    return [rng.random((HEIGHT, WIDTH), f32), np.zeros((HEIGHT, WIDTH), f32), i32(WIDTH), i32(HEIGHT)]


def spmv_args(rng: np.random.Generator) -> list[Any]:
    """A banded CSR matrix with 4 to 28 entries in most rows, and ten times as many in one row out of 32."""
    lengths = rng.integers(4, 29, SPARSE_ROWS) * np.where(rng.integers(0, 32, SPARSE_ROWS) == 0, 10, 1)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    hops = np.cumsum(rng.integers(1, 33, starts[-1]))
    columns = (hops + np.repeat(np.arange(SPARSE_ROWS) - hops[starts[:-1]], lengths)) % SPARSE_ROWS
    values, x = rng.random(columns.size, f32) - f32(0.5), rng.random(SPARSE_ROWS, f32)
    return [starts.astype(i32), columns.astype(i32), values, x, np.zeros(SPARSE_ROWS, f32), i32(SPARSE_ROWS)]


CASES = [
    # Larger tiles reuse more data, but need more registers and share out less evenly over the SMs.
    *(
        Case(
            f"sweep_sgemm_{bm}x{bn}x{bk}_{tm}x{tn}",
            "sgemm.cu",
            "sgemm_registers",
            (GEMM_SIDE // bn, GEMM_SIDE // bm),
            (bm // tm * (bn // tn),),
            gemm_args,
            defines={"BM": bm, "BN": bn, "BK": bk, "TM": tm, "TN": tn},
            sweep="sgemm_tiles",
        )
        for bm, bn, bk, tm, tn in [
            (32, 32, 16, 4, 4),
            (64, 64, 8, 4, 4),
            (64, 64, 16, 8, 8),
            (64, 64, 32, 8, 4),
            (96, 96, 16, 12, 4),
            (128, 64, 16, 8, 4),
            (128, 64, 16, 8, 8),
            (128, 128, 8, 8, 8),
        ]
    ),
    # The shape of a block decides coalescing and reuse; more rows per thread mean fewer loads and fewer blocks.
    *(
        Case(
            f"sweep_stencil_{x}x{y}_rows_{rows}",
            "stencil.cu",
            "stencil",
            (-(-WIDTH // x), -(-HEIGHT // (y * rows))),
            (x, y),
            stencil_args,
            defines={"ROWS": rows},
            sweep="stencil_blocks",
        )
        for x, y, rows in [
            (32, 2, 1),
            (8, 32, 1),
            (32, 32, 1),
            (256, 1, 1),
            (32, 8, 4),
            (8, 16, 8),
            (128, 1, 8),
            (128, 2, 64),
        ]
    ),
    # More lanes per row coalesce better and finish long rows sooner, but stand idle on the short ones.
    *(
        Case(
            f"sweep_spmv_lanes_{lanes}_block_{block}",
            "spmv.cu",
            "spmv_vector",
            (SPARSE_ROWS * lanes // block,),
            (block,),
            spmv_args,
            defines={"LANES": lanes},
            sweep="spmv_lanes",
        )
        for lanes, block in [(1, 128), (2, 128), (4, 128), (8, 64), (8, 256), (8, 1024), (16, 256), (32, 256)]
    ),
]
