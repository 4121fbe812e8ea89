"""What the comparisons share."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import warpsim


@dataclass(frozen=True)
class Point:
    card: str
    label: str
    measured: float
    predict: Callable[[], float]  # in the same unit; put off, so that points can be chosen first


@functools.cache
def kernels() -> warpsim.Module:
    return warpsim.load(Path(__file__).with_name("kernels.cu"))


def numbers(line: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+\.?\d*", line)]


def rows(path: Path) -> list[list[float]]:
    """The numbers of each line that starts with one."""
    return [numbers(line) for line in path.read_text().splitlines() if line.strip()[:1].isdigit()]


def nearest(table: Sequence[list[float]], column: int, value: float) -> list[float]:
    return min(table, key=lambda row: abs(row[column] - value))


def cycles_per_repeat(cycles: Callable[[int], float], first: int, more: int) -> float:
    """The difference between two runs leaves out the launch and the cold caches."""
    return (cycles(first + more) - cycles(first)) / more
