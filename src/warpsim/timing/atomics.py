"""The L2's atomic units. Each serves its own addresses, a sector at a time, and lanes on one word take turns."""

from __future__ import annotations

from warpsim.timing.bits import bit_count, lowest_bit, scramble, touched_sectors, whole_sectors
from warpsim.timing.compiled import Array, inlined
from warpsim.timing.crossbar import home_of, slice_of
from warpsim.timing.state import ATOMIC_CHAINS, Gpu, occupy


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
def take_atomic_unit(gpu: Gpu, line: int, words: int, turns: int, floats: bool) -> float:
    """Returns when the update has been made."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    l2, sectors = parameters.l2, touched_sectors(words)
    if not parameters.has_l2:  # every turn goes to DRAM and back
        return float(chip.now + turns * parameters.dram.latency_cycles)
    home, count, partial = home_of(parameters, line), bit_count(sectors), max(l2.atomic_cycles, l2.atomic_repeat_cycles)
    unit = chip.atomic_units[slice_of(parameters, home, line)]
    whole = bit_count(whole_sectors(words))
    # Half of the requests come from the other partition, and are looked up in both.
    look_ups = (1 + (l2.partitions - 1) / 2) * l2.slices / l2.requests_per_cycle
    occupy(unit, chip.now, max(whole * l2.atomic_cycles + (count - whole + turns) * partial, look_ups))
    done = unit.free_at
    repeat = (1 + turns / count) * (l2.atomic_float_repeat_cycles if floats else l2.atomic_repeat_cycles)
    while sectors:  # an update needs the result of the one before it
        chain = chip.atomic_chains[(4 * scramble(line) + lowest_bit(sectors)) % ATOMIC_CHAINS]
        sectors &= sectors - 1
        done = max(done, occupy(chain, chip.now, repeat) + repeat)
    chip.stores_done_at = max(chip.stores_done_at, done)
    return float(done)
