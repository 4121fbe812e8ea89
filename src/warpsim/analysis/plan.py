"""How much of a launch to execute: all of it where that is quick, else some waves, and the start of their loops."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_MOST_WINDOWS = 6
_FEWEST_WAVES = 2  # a whole period of the steady state lies between their middles
_SHORTEST_WARP = 1000  # instructions; below this a warp is mostly start-up
_WORTH_CUTTING = 0.7


@dataclass(frozen=True)
class Budget:
    """About a second of each kind of work, on two cores."""

    executed: float = 350e6  # warp instructions
    lines: float = 10e6  # that reach the L2 model
    warps: float = 5e6  # each takes time and memory, however little it does; a block counts as two more
    simulated: float = 3e6  # warp instructions, an L1 look-up counting as half of one
    simulated_on_one_sm: float = 6e6


@dataclass(frozen=True)
class BlockCost:
    """What an average block takes."""

    instructions: float
    lines: float
    longest_warp: int
    warps: int = 1


@dataclass(frozen=True)
class Plan:
    windows: tuple[range, ...]  # of consecutive blocks
    position_limit: int | None = None

    @property
    def blocks(self) -> NDArray[np.int64]:
        return np.concatenate([np.arange(window.start, window.stop) for window in self.windows])

    @property
    def gap_sizes(self) -> list[int]:
        return [after.start - before.stop for before, after in itertools.pairwise(self.windows)]


def make_plan(cost: BlockCost, block_count: int, resident_blocks: int, sm_count: int, budget: Budget) -> Plan:
    instructions = max(cost.instructions, 1)
    per_sm = budget.simulated_on_one_sm / instructions
    affordable = min(budget.executed / instructions, budget.lines / max(cost.lines, 1), per_sm * sm_count)
    affordable = min(affordable, budget.warps / (cost.warps + 2))
    windows = _windows(block_count, resident_blocks, max(_FEWEST_WAVES, int(affordable / resident_blocks)))
    kept = sum(map(len, windows))
    share = min(affordable / kept, per_sm / -(-kept // sm_count))
    limit = max(int(share * cost.longest_warp), _SHORTEST_WARP)
    return Plan(windows, limit if limit < _WORTH_CUTTING * cost.longest_warp else None)


def _windows(block_count: int, wave: int, waves: int) -> tuple[range, ...]:
    """Whole waves spread from the first to the last, with the launch's own partial wave at the end."""
    skipped = block_count // wave - waves
    if skipped <= 0:
        return (range(block_count),)
    count = min(_MOST_WINDOWS, waves)
    size = waves // count * wave
    last_start = (block_count // wave) * wave - size
    starts = [last_start * index // (count - 1) for index in range(count)]
    return (*(range(start, start + size) for start in starts[:-1]), range(last_start, block_count))
