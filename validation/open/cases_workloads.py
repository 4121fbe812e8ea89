"""Launches of everyday kernels, one family to a file under kernels/."""

from typing import Any

import numpy as np
from corpus import Case
from inputs import K, M, Recipe, Shape

f16, f32, f64, i32, u32, u64 = np.float16, np.float32, np.float64, np.int32, np.uint32, np.uint64
FULL_GRID = (132 * 8,)  # blocks of 256 threads that fill an H100 exactly once


def cover(threads: int, block: int = 256) -> tuple[tuple[int], tuple[int]]:
    """The grid and block of a 1D launch."""
    return (-(-threads // block),), (block,)


def centred(rng: np.random.Generator, shape: Shape, dtype: Any = f32) -> Any:
    return (rng.random(shape, f32) - f32(0.5)).astype(dtype)


def saxpy(n: int) -> Recipe:
    return lambda rng: [rng.random(n, f32), rng.random(n, f32), f32(1.5), i32(n)]


def strided(n: int, stride: int) -> Recipe:
    return lambda rng: [rng.random(n * stride, f32), np.zeros(n, f32), i32(stride), i32(n)]


def indexed(n: int, table: int) -> Recipe:
    return lambda rng: [rng.random(table, f32), rng.integers(0, table, n, i32), np.zeros(n, f32), i32(n)]


def linked_list(size: int, walkers: int, steps: int) -> Recipe:
    """One random cycle through the 128-byte lines of `size` bytes, with `walkers` evenly spaced starts."""

    def args(rng: np.random.Generator) -> list[Any]:
        nodes = (rng.permutation(size // 128) * 32).astype(u32)
        links = np.zeros(size // 4, u32)
        links[nodes] = np.roll(nodes, -1)
        starts = nodes[np.arange(32) % walkers * (nodes.size // walkers)]
        return [links, starts, np.zeros(32, u32), i32(steps)]

    return args


def image(side: int, *scalars: int) -> Recipe:
    return lambda rng: [rng.random((side, side), f32), np.zeros((side, side), f32), *map(i32, scalars)]


def integers(n: int, outputs: int, *scalars: int) -> Recipe:
    return lambda rng: [rng.integers(0, 100, n, i32), np.zeros(outputs, i32), *map(i32, scalars)]


def gemm(m: int, n: int, k: int, dtype: Any = f32, result: Any = f32, transposed: bool = False) -> Recipe:
    def args(rng: np.random.Generator) -> list[Any]:
        a, b = centred(rng, (m, k), dtype), centred(rng, (n, k) if transposed else (k, n), dtype)
        return [a, b, np.zeros((m, n), result), i32(m), i32(n), i32(k)]

    return args


def bodies(n: int) -> Recipe:
    return lambda rng: [rng.random((n, 4), f32), np.zeros((n, 4), f32), f32(1 / 256), i32(n)]


def random_bytes(n: int, values: int) -> Recipe:
    return lambda rng: [rng.integers(0, values, n, np.uint8), np.zeros(256, u32), i32(n)]


def logits(rows: int, cols: int, *scalars: int) -> Recipe:
    return lambda rng: [centred(rng, (rows, cols)) * f32(4), np.zeros((rows, cols), f32), *map(i32, scalars)]


def banded(rows: int, shortest: int, longest: int) -> Recipe:
    """A square CSR matrix whose rows run right from the diagonal in random hops, wrapping at the edge."""

    def args(rng: np.random.Generator) -> list[Any]:
        lengths = rng.integers(shortest, longest + 1, rows)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        hops = np.cumsum(rng.integers(1, 33, starts[-1]))
        columns = (hops + np.repeat(np.arange(rows) - hops[starts[:-1]], lengths)) % rows
        values, x = centred(rng, columns.size), rng.random(rows, f32)
        return [starts.astype(i32), columns.astype(i32), values, x, np.zeros(rows, f32), i32(rows)]

    return args


def mandelbrot(side: int, limit: int) -> Recipe:
    view = [f32(-2.25), f32(-1.5), f32(3 / side)]
    return lambda rng: [np.zeros((side, side), i32), i32(side), i32(side), *view, i32(limit)]


def rings(n: int, steps: int) -> Recipe:
    return lambda rng: [rng.random((n // 256, 80, 256), f32), i32(steps)]


def unsorted(n: int) -> Recipe:
    return lambda rng: [rng.integers(0, 2**31, (n // 256, 32, 256), i32)]


def planets(n: int, steps: int) -> Recipe:
    """Rows x, y, vx, vy of orbits that stay well clear of the star."""
    lowest = np.array([[1.0], [0.0], [0.0], [0.875]])
    return lambda rng: [lowest + rng.random((4, n)) / 4, f64(1 / 64), i32(n), i32(steps)]


def rates(pairs: int, steps: int) -> Recipe:
    """Rates from 2.5 to 3.875, which keep the logistic map between 0 and 1."""
    n = 2 * pairs
    return lambda rng: [(rng.integers(1280, 1985, n) / 512).astype(f16), np.zeros(n, f16), i32(pairs), i32(steps)]


def signal(n: int) -> Recipe:
    return lambda rng: [rng.random(n + 16, f32), np.zeros(n, f32), i32(n)]


def messages(n: int, words: int) -> Recipe:
    return lambda rng: [rng.integers(0, 2**32, (words, n), u32), np.zeros(n, u32), i32(n), i32(words)]


def keys(n: int, rounds: int) -> Recipe:
    return lambda rng: [rng.integers(0, 2**64, n, u64), np.zeros(n, u64), u64(10**12 + 39), i32(n), i32(rounds)]


CASES = [
    Case("saxpy", "saxpy.cu", "saxpy", *cover(16 * M), saxpy(16 * M)),
    Case("saxpy_grid_stride", "saxpy.cu", "saxpy_grid_stride", FULL_GRID, (256,), saxpy(16 * M)),
    Case("saxpy_tiny", "saxpy.cu", "saxpy", *cover(1000), saxpy(1000)),
    *(
        Case(f"gather_stride_{stride}", "gather.cu", "gather_strided", *cover(n), strided(n, stride))
        for n, stride in [(8 * M, 2), (4 * M, 8), (2 * M, 32)]
    ),
    Case("gather_random_l2", "gather.cu", "gather_indexed", *cover(4 * M), indexed(4 * M, M)),
    Case("gather_random_dram", "gather.cu", "gather_indexed", *cover(4 * M), indexed(4 * M, 64 * M)),
    # Caches start cold, so a list must be walked several times to be found in one. A list too large
    # for L1 takes too long for that with a single walker, so there the 32 lanes spread out.
    Case("chase_l1", "chase.cu", "chase", (1,), (32,), linked_list(8 * K, 1, 8000)),
    Case("chase_l2", "chase.cu", "chase", (1,), (32,), linked_list(M, 32, 1200)),
    Case("chase_dram", "chase.cu", "chase", (1,), (32,), linked_list(128 * M, 1, 500)),
    *(
        Case(name, "transpose.cu", name, (128, 128), (32, 8), image(4096, 4096))
        for name in ("transpose_naive", "transpose_tiled", "transpose_padded")
    ),
    *(
        Case(name, "reduce.cu", name, *cover(8 * M), integers(8 * M, 8 * M // 256, 8 * M))
        for name in ("reduce_interleaved", "reduce_sequential")
    ),
    Case("reduce_shuffle", "reduce.cu", "reduce_shuffle", FULL_GRID, (256,), integers(8 * M, 1, 8 * M)),
    Case("sgemm_uncoalesced", "sgemm.cu", "sgemm_uncoalesced", (16, 64), (32, 8), gemm(512, 512, 256)),
    Case("sgemm_coalesced", "sgemm.cu", "sgemm_coalesced", (32, 128), (32, 8), gemm(1024, 1024, 512)),
    Case("sgemm_shared", "sgemm.cu", "sgemm_shared", (32, 32), (32, 32), gemm(1024, 1024, 512)),
    Case("sgemm_registers", "sgemm.cu", "sgemm_registers", (16, 16), (256,), gemm(2048, 2048, 512)),
    Case("nbody", "nbody.cu", "nbody", *cover(12 * K, 128), bodies(12 * K), tolerance=1e-4),
    Case("histogram_global", "histogram.cu", "histogram_global", FULL_GRID, (256,), random_bytes(512 * K, 256)),
    Case("histogram_shared", "histogram.cu", "histogram_shared", FULL_GRID, (256,), random_bytes(32 * M, 256)),
    Case("histogram_shared_4_values", "histogram.cu", "histogram_shared", FULL_GRID, (256,), random_bytes(32 * M, 4)),
    Case("stencil", "stencil.cu", "stencil", (128, 512), (32, 8), image(4096, 4096, 4096)),
    Case("stencil_shared", "stencil.cu", "stencil_shared", (128, 256), (32, 16), image(4096, 4096, 4096)),
    Case("softmax_warp", "softmax.cu", "softmax_warp", (4096,), (256,), logits(32768, 256, 32768, 256), tolerance=1e-4),
    Case("softmax_block", "softmax.cu", "softmax_block", (4096,), (256,), logits(4096, 4096, 4096), tolerance=1e-4),
    Case("scan_shared", "scan.cu", "scan_shared", *cover(8 * M, 512), integers(8 * M, 8 * M)),
    Case("scan_shuffle", "scan.cu", "scan_shuffle", *cover(8 * M, 512), integers(8 * M, 8 * M)),
    *(
        Case(f"spmv_{unit}_{length}_rows", "spmv.cu", kernel, *cover(rows * lanes), banded(rows, shortest, longest))
        for unit, kernel, lanes in [("thread", "spmv_scalar", 1), ("warp", "spmv_vector", 32)]
        for length, rows, shortest, longest in [("short", 512 * K, 1, 15), ("long", 32 * K, 32, 288)]
    ),
    Case("mandelbrot", "mandelbrot.cu", "mandelbrot", (128, 128), (16, 16), mandelbrot(2048, 256)),
    Case("spill_registers", "spill.cu", "spill_registers", *cover(128 * K), rings(128 * K, 32)),
    Case("spill_indexed", "spill.cu", "spill_indexed", *cover(256 * K), unsorted(256 * K)),
    Case("fp64_gemm", "fp64.cu", "dgemm", (16, 16), (16, 16), gemm(1024, 1024, 1024, f64, f64)),
    Case("fp64_orbit", "fp64.cu", "orbit", *cover(512 * K), planets(512 * K, 64)),
    Case("half2_logistic", "half2.cu", "logistic_half2", *cover(2 * M), rates(2 * M, 128)),
    Case("constant_filter", "constant.cu", "constant_filter", *cover(8 * M), signal(8 * M)),
    Case("constant_crc", "constant.cu", "constant_crc", *cover(256 * K), messages(256 * K, 4)),
    Case("hash64", "hash64.cu", "hash64", *cover(2 * M), keys(2 * M, 8)),
    Case(
        "wmma_gemm",
        "wmma_gemm.cu",
        "wmma_gemm",
        (32, 32),
        (128,),
        gemm(2048, 2048, 512, f16),
        tolerance=1e-3,
        tier="tensor",
    ),
    Case(
        "mma_gemm",
        "mma_gemm.cu",
        "mma_gemm",
        (16, 16),
        (256,),
        gemm(2048, 2048, 1024, f16, transposed=True),
        shared_bytes=61440,
        tolerance=1e-3,
        tier="tensor",
    ),
]
