"""The L2's atomic units. Each serves its own addresses, a sector at a time, and lanes on one word take turns."""

from __future__ import annotations

from warpsim.timing.bits import bit_count, lowest_bit, touched_sectors
from warpsim.timing.compiled import Array, inlined
from warpsim.timing.state import ATOMIC_UNITS, Chip, Parameters, occupy
from warpsim.timing.tags import set_of

_UNIT_SHIFT = 2  # the lines of 512 bytes share a unit


@inlined
def count_turns(addresses: Array, lanes: int, line: int) -> int:
    """The passes beyond the first that the sectors of a line need, summed."""
    turns = 0
    for sector in range(4 * line, 4 * line + 4):
        most, left = 1, lanes
        while left:
            address, together = addresses[lowest_bit(left)], left & -left
            if address >> 5 == sector:
                for lane in range(32):
                    together |= (addresses[lane] == address) << lane
                most = max(most, bit_count(together & lanes))
            left &= ~together
        turns += most - 1
    return turns


@inlined
def take_atomic_unit(parameters: Parameters, chip: Chip, line: int, words: int, turns: int, floats: bool) -> float:
    """Returns when the update has been made."""
    l2 = parameters.l2
    if not parameters.has_l2:  # every turn goes to DRAM and back
        return float(chip.now + turns * parameters.dram.latency_cycles)
    unit = chip.atomic_units[set_of(line >> _UNIT_SHIFT, min(l2.atomic_units, ATOMIC_UNITS))]
    repeat = max(l2.atomic_cycles, l2.atomic_float_repeat_cycles if floats else l2.atomic_repeat_cycles)
    cycles = max(bit_count(touched_sectors(words)) * l2.atomic_cycles, repeat * (unit.last_line == line))
    unit.last_line = line
    occupy(unit.queue, chip.now, cycles + turns * repeat)
    chip.stores_done_at = max(chip.stores_done_at, unit.queue.free_at)
    return float(unit.queue.free_at)
