"""Which blocks to simulate: one from each run of neighbours, chosen so that together they do their share of work."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def choose_leaders(
    work: NDArray[np.int64], longest_warp: NDArray[np.int64], group_size: float, resident_blocks: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Returns the leaders, and the group of every block. `work` and `longest_warp` are each block's instructions."""
    group_of = (np.arange(work.size) / group_size + 1e-9).astype(np.int64)
    starts = np.flatnonzero(np.diff(group_of, prepend=-1))
    sizes = np.diff(starts, append=work.size)
    # A regular stride could fall in step with the grid's rows, so the search starts anywhere in the group.
    offsets = np.random.default_rng(0).integers(0, sizes)
    leaders = starts + offsets
    if np.ptp(work) == 0 and np.ptp(longest_warp) == 0:
        return leaders, group_of

    last = _last_to_finish(longest_warp, resident_blocks)
    excess = 0.0
    for group, (start, size, offset) in enumerate(zip(starts, sizes, offsets, strict=True)):
        members = start + (np.arange(size) + offset) % size
        excesses = excess + work[members] - work[members].mean()
        chosen = int(np.argmax(members == last) if group == group_of[last] else np.argmin(np.abs(excesses)))
        leaders[group], excess = members[chosen], excesses[chosen]
    return leaders, group_of


def _last_to_finish(durations: NDArray[np.int64], resident_blocks: int) -> int:
    """The launch ends with its straggler, which a fair sample would usually miss."""
    before = np.concatenate([np.zeros(min(resident_blocks, durations.size)), durations.cumsum()[:-resident_blocks]])
    return int(np.argmax(before / resident_blocks + durations))
