"""DRAM: one queue as wide as the pins, and a latency that grows with the load as the banks' queues do."""

from __future__ import annotations

import math

from warpsim.timing.bits import bit_count, scramble
from warpsim.timing.compiled import inlined
from warpsim.timing.state import SECTOR_BYTES, Chip, Parameters, occupy

_LOAD_MEMORY_CYCLES = 1024  # about two round trips: the time in which the controllers' queues fill and drain
_HIGHEST_LOAD = 0.9  # beyond it, the queue for the pins takes over


@inlined
def burst_sectors(parameters: Parameters, sectors: int) -> int:
    """The sectors that come along with these."""
    if parameters.dram.burst_bytes > 2 * SECTOR_BYTES:
        return 15
    if parameters.dram.burst_bytes > SECTOR_BYTES:
        return sectors | (sectors & 5) << 1 | (sectors & 10) >> 1
    return sectors


@inlined
def read_dram(parameters: Parameters, chip: Chip, sectors: int, now: float) -> float:
    """Returns when the data reaches the warp."""
    size = bit_count(sectors) * SECTOR_BYTES
    chip.dram_bytes_read += size
    start = occupy(chip.dram, chip.now, size / (parameters.dram_bytes_per_cycle * parameters.dram.efficiency))
    load = min(chip.dram_load, _HIGHEST_LOAD)
    chip.random += 1
    luck = -math.log((scramble(chip.random) + 1) / (1 << 31))
    return max(now, start) + parameters.dram.latency_cycles + luck * parameters.dram.queue_cycles * load / (1 - load)


@inlined
def write_dram(parameters: Parameters, chip: Chip, sectors: int) -> float:
    """Returns when the pins take it."""
    size = bit_count(sectors) * SECTOR_BYTES
    chip.dram_bytes_written += size
    return occupy(chip.dram, chip.now, size / (parameters.dram_bytes_per_cycle * parameters.dram.write_efficiency))


@inlined
def measure_load(chip: Chip, elapsed: int) -> None:
    served = chip.dram.busy - max(0.0, chip.dram.free_at - chip.now)
    share = min(1.0, elapsed / _LOAD_MEMORY_CYCLES)
    chip.dram_load += share * ((served - chip.dram_served) / elapsed - chip.dram_load)
    chip.dram_served = served
