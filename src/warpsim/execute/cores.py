"""How many of the host's cores this process may use."""

from __future__ import annotations

import os

_allotted: int | None = None


def core_count() -> int:
    return _allotted or len(os.sched_getaffinity(0))


def use_cores(count: int | None) -> None:
    """For a process that shares the machine with its siblings."""
    global _allotted
    _allotted = count
