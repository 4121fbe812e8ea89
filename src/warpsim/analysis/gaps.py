"""The waves that a sample leaves out between its windows, and what stands in for them."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warpsim.analysis.plan import Plan

Counts = NDArray[np.int64]

_ALIKE = 1.25  # the ratio of work up to which a gap is taken to be like the windows beside it
_PROBES, _ROUNDS = 12, 4


@dataclass(frozen=True)
class Gap:
    """It takes as long as `repeats` of the stretch from the middle of the window before it to that of the next."""

    from_issued: int
    to_issued: int
    repeats: float
    lighter_blocks: float  # those that the repeats do not account for, which still have to be started


def gap_work(plan: Plan, work: Counts, work_of: Callable[[Counts], Counts]) -> list[tuple[float, float]]:
    """For each gap, the instructions of an average block in the windows beside it, and in the gap itself.

    `work` has those of the plan's blocks, and `work_of` executes others.
    """
    ends = np.cumsum([len(window) for window in plan.windows])
    means = [float(part.mean()) for part in np.split(work, ends[:-1])]
    found = []
    for (before, after), pair in zip(itertools.pairwise(plan.windows), itertools.pairwise(means), strict=True):
        beside = sum(pair) / 2
        is_unlike = max(pair) > _ALIKE * min(pair) and after.start > before.stop
        found.append((beside, _mean_work(before.stop - 1, after.start, work_of) if is_unlike else beside))
    return found


def gaps(plan: Plan, work: list[tuple[float, float]], issued: Counts, weight: float) -> tuple[Gap, ...]:
    """`issued` has the instructions of each simulated block, which stands for `weight` of the plan's."""
    size = len(plan.windows[0])
    progress = np.concatenate([[0], issued.cumsum()])
    middles = np.interp((np.arange(len(plan.windows)) + 0.5) * size / weight, np.arange(progress.size), progress)
    return tuple(
        Gap(int(start), int(end), blocks / size * within / beside, blocks * max(0, 1 - within / beside))
        for (start, end), blocks, (beside, within) in zip(
            itertools.pairwise(middles), plan.gap_sizes, work, strict=True
        )
    )


def _mean_work(first: int, last: int, work_of: Callable[[Counts], Counts]) -> float:
    """Work can end abruptly, as in a grid far larger than its data, so each round looks where it changes most."""
    known: dict[int, int] = {}
    low, high = first, last
    for _ in range(_ROUNDS):
        probes = np.unique(np.linspace(low, high, _PROBES).astype(np.int64))
        known |= zip(probes.tolist(), work_of(probes).tolist(), strict=True)
        blocks, work = np.array(sorted(known.items())).T
        steepest = np.argmax(np.abs(np.diff(work)) * np.diff(blocks))
        low, high = blocks[steepest : steepest + 2]
    return float(np.trapezoid(work, blocks) / (last - first))
