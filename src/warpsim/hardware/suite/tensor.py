"""The tensor cores. They can lower the clock, so each microbenchmark has a twin that finds it under the same load."""

from __future__ import annotations

from collections.abc import Iterator

from warpsim.hardware.benchmark import Benchmark, Card, Run, between
from warpsim.machines.units import TensorType

MULTIPLY_ADDS: dict[TensorType, int] = {"fp16": 2048, "fp16_fp32": 2048, "tf32": 1024, "int8": 4096, "fp64": 256}
WARPGROUP_MULTIPLY_ADDS = 16 * 64 * 16  # one warp's share
_ROUND = 32


def benchmarks(card: Card) -> Iterator[Benchmark]:
    if card.compute_capability < 80:  # it lacks these shapes
        return
    for name in MULTIPLY_ADDS:
        yield from _twins(f"tensor_{name}", name, 1, 8, 100)
    yield from _twins("tensor_latency", "chain", 1, 1, 60)
    yield from _twins("tensor_every_sm", "fp16_fp32", card.sm_count, 8, 60)
    if card.compute_capability == 90:
        yield from _twins("tensor_warpgroup", "warpgroup", 1, 8, 30)


def _twins(name: str, kernel: str, blocks: int, warps: int, more: int) -> Iterator[Benchmark]:
    def timed(cycles: int) -> Run:
        return Run("tensor", f"{kernel}_clock", blocks, 32 * warps, (cycles,))

    def counted(rounds: int) -> Run:
        return Run("tensor", f"{kernel}_rate", blocks, 32 * warps, (rounds,))

    yield between(f"{name}_clock", "cycle", timed, 20_000, 420_000, clock=None)
    yield between(name, "instruction on one SM", counted, 4, 4 + more, _ROUND * warps, f"{name}_clock")
