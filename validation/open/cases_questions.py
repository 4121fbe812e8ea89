"""Launches of kernels/questions.cu."""

from typing import Any

import numpy as np
from corpus import Case
from inputs import Recipe

SOURCE = "questions.cu"
i32 = np.int32
THREADS = 2112 * 256
COPY_BYTES = 1 << 27


def words(count: int, *scalars: int) -> Recipe:
    return lambda rng: [np.zeros(count, np.uint32), *map(i32, scalars)]


def angles(dtype: Any, largest: float) -> Recipe:
    return lambda rng: [rng.random(THREADS, dtype) * dtype(largest), i32(64)]


def chain_args(n: int) -> Recipe:
    return lambda rng: [np.zeros(n, np.float32), np.float32(0.5), i32(16384)]


def copy_args(rng: np.random.Generator) -> list[Any]:
    return [rng.integers(0, 2**32, COPY_BYTES // 4, np.uint32), np.zeros(COPY_BYTES // 4, np.uint32)]


CASES = [
    *(
        Case(f"mix_{name}", SOURCE, "int_float_mix", (2112,), (256,), words(THREADS, float_warps, multiply, 256))
        for name, float_warps, multiply in [
            ("all_float", 8, 0),
            ("all_logic", 0, 0),
            ("half_logic", 4, 0),
            ("all_multiply", 0, 1),
            ("half_multiply", 4, 1),
        ]
    ),
    *(Case(f"block_of_{n}", SOURCE, "same_work", (32768 // n,), (n,), words(32768, 256)) for n in (1, 32, 256)),
    *(Case(f"diverge_{n}", SOURCE, "diverge", (2112,), (256,), words(THREADS, n, 64)) for n in (1, 2, 4)),
    *(
        Case(
            f"chains_{chains}_warps_{warps}",
            SOURCE,
            "fma_chains",
            (132,),
            (32 * warps,),
            chain_args(132 * 32 * warps),
            defines={"CHAINS": chains},
        )
        for chains, warps in [(1, 4), (1, 16), (4, 4)]
    ),
    Case("sine_sfu", SOURCE, "sine_sfu", (2112,), (256,), angles(np.float32, 3), tolerance=1e-4),
    Case("sine_fp32", SOURCE, "sine_fp32", (2112,), (256,), angles(np.float32, 3)),
    Case("sine_fp32_huge", SOURCE, "sine_fp32", (2112,), (256,), angles(np.float32, 1e9)),
    Case("sine_fp64", SOURCE, "sine_fp64", (2112,), (256,), angles(np.float64, 3)),
    *(Case(f"copy_{n}", SOURCE, f"copy_{n}", (COPY_BYTES // n // 256,), (256,), copy_args) for n in (1, 4, 16)),
]
