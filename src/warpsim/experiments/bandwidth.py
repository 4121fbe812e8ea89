"""What limits a copy: found by making one thing at a time twice as fast."""

from __future__ import annotations

import operator
from collections.abc import Iterator

import numpy as np

from warpsim.experiments.study import BLOCK, NOTICEABLE, Experiment, Row, Study, time_us
from warpsim.machines.catalog import gpu
from warpsim.machines.schema import Machine

_BYTES_PER_SM, _FEWEST_BYTES = 1 << 20, 1 << 22
# For each suspect: its name in a conclusion, and the factors on the machine's keys that make it twice as fast.
_SUSPECTS: dict[str, tuple[str, dict[str, float]]] = {
    "dram": ("DRAM", {"dram_gb_per_s": 2}),
    "loads": (
        "load instructions",
        {"load_store.interval_cycles": 0.5, "load_store.scheduler_interval_cycles": 0.5, "l1.bytes_per_cycle": 2},
    ),
    "latency": ("latency", {"dram.latency_cycles": 0.5, "l2.latency_cycles": 0.5}),
    "block_starts": (
        "starting blocks",
        {
            "dispatch.block_interval_cycles": 0.5,
            "dispatch.sm_block_interval_cycles": 0.5,
            "dispatch.turnaround_cycles": 0.5,
        },
    ),
}


def copy_gb_per_s(machine: Machine, width: int) -> float:
    """Bytes read and written, by a kernel whose every thread copies `width` bytes."""
    size = max(_FEWEST_BYTES, _BYTES_PER_SM * machine.sm_count)
    blocks = min(size // (width * BLOCK), machine.limits.grid[0])
    element = np.uint8 if width == 1 else np.uint32
    source, target = (np.zeros(blocks * BLOCK * width, np.uint8).view(element) for _ in range(2))
    return 2 * source.nbytes / time_us(machine, f"copy_{width}", blocks, BLOCK, source, target) / 1000


def _scaled(machine: Machine, factors: dict[str, float]) -> Machine:
    overrides = {}
    for key, factor in factors.items():
        if getattr(machine, key.split(".")[0]) is not None:
            value = operator.attrgetter(key)(machine)
            overrides[key] = type(value)(value * factor)
    return gpu(machine, overrides=overrides)


def _measure(machine: Machine) -> Iterator[Row]:
    for width in (1, 4, 16):
        plain = copy_gb_per_s(machine, width)
        gains = {name: copy_gb_per_s(_scaled(machine, keys), width) / plain for name, (_, keys) in _SUSPECTS.items()}
        yield {"bytes_a_load": width, "gb_per_s": plain, "share_of_pins": plain / machine.dram_gb_per_s} | gains


def _conclude(rows: list[Row]) -> str:
    def verdict(row: Row) -> str:
        best = max(_SUSPECTS, key=row.__getitem__)
        limit = _SUSPECTS[best][0] if row[best] >= NOTICEABLE else "none of these alone"
        return f"{row['bytes_a_load']}-byte loads are limited by {limit}"

    return "; ".join(map(verdict, rows)) + "."


EXPERIMENT = Experiment(
    "Is a copy limited by DRAM, by load instructions or by latency?",
    (Study("A copy, and its speed-up when each suspect is made twice as fast", ("gt520",), _measure, _conclude),),
)
