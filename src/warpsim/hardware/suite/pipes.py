"""The arithmetic pipes, the register banks and the scheduler's policy, on one SM."""

from __future__ import annotations

from collections.abc import Iterator

from warpsim.hardware.benchmark import Benchmark, Card, Run, between
from warpsim.machines.units import OperationName

OPERATIONS: tuple[OperationName, ...] = (
    "fp32",
    "fp16",
    "fp64",
    "int_multiply",
    "int_multiply_wide",
    "shift",
    "bit_count",
    "convert",
    "special",
)
_MIXES = ("fp32_and_shift", "fp32_and_int_multiply", "fp32_and_fp16")
_ROUND = 128
_WARPS = 16


def benchmarks(card: Card) -> Iterator[Benchmark]:
    for kernel in (*(f"{name}_rate" for name in (*OPERATIONS, *_MIXES)), "three_registers", "outer_product"):
        yield _rounds(kernel, "instruction on one SM", _WARPS)
    for name in OPERATIONS:
        yield _rounds(f"{name}_latency", "dependent instruction", 1)
    yield _race("race_oldest", 0)
    yield _race("race_youngest", 31)


def _rounds(kernel: str, unit: str, warps: int) -> Benchmark:
    return between(kernel, unit, lambda rounds: Run("pipes", kernel, 1, 32 * warps, (rounds,)), 2, 82, _ROUND * warps)


def _race(name: str, soloist: int) -> Benchmark:
    return between(name, "round", lambda rounds: Run("pipes", "race", 1, 1024, (rounds, soloist)), 2, 22)
