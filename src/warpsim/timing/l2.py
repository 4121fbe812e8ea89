"""The L2: sectored and write-back, with the atomic units beside it.

A large one has two partitions. Every line has its home in one of them; an SM on the other side reaches it through its
own partition, which keeps a copy.

The SMs take turns through a slice of time, so the queues that they share take each request as arriving at the
slice's start: otherwise the SM that goes last would wait for requests that come after its own.
"""

from __future__ import annotations

from warpsim.timing.bits import bit_count, scramble, touched_sectors, whole_sectors
from warpsim.timing.compiled import Array, inlined
from warpsim.timing.dram import burst_sectors, read_dram, write_dram
from warpsim.timing.state import ATOMIC_UNITS, SECTOR_BYTES, CacheSet, Chip, Gpu, Parameters, occupy
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way

_PAGE_SHIFT = 5  # the lines of 4 KB share a home


@inlined
def home_of(l2: Array, line: int) -> int:
    return int(scramble(line >> _PAGE_SHIFT) & l2.shape[0] - 1)


@inlined
def access_l2(gpu: Gpu, side: int, kind: int, line: int, words: int, turns: int, now: float, simulated: bool) -> float:
    """One request for one line, from an SM in partition `side`. Returns when the warp has its answer."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    sectors = touched_sectors(words)
    if not parameters.has_l2:
        return _access_without_l2(parameters, chip, kind, sectors, turns, now)
    home = home_of(gpu.l2, line)
    if simulated:
        now = max(now, _take_bandwidth(parameters, chip, kind, words))
    if kind == Kind.ATOMIC:
        now = max(now, _take_atomic_unit(parameters, chip, line, sectors, turns))
    index = set_of(line, gpu.l2.shape[1])
    ready = now + parameters.l2.latency_cycles
    wanted = 0 if kind == Kind.STORE else sectors
    chip.l2_sectors += bit_count(sectors) * simulated

    copies, copy = gpu.l2[side, index], ABSENT
    if side != home and kind != Kind.ATOMIC:
        copy = _hold_line(parameters, chip, copies, line)
        wanted &= ~copies.valid[copy]
        ready = max(ready, copies.ready_at[copy])
        if kind == Kind.STORE:
            copies.valid[copy] |= whole_sectors(words)
        elif not wanted:
            return ready
        chip.l2_misses += bit_count(wanted)
        chip.l2_sectors += bit_count(wanted if wanted else sectors) * simulated

    ways = gpu.l2[home, index]
    way = _hold_line(parameters, chip, ways, line)
    missing = wanted & ~ways.valid[way]
    if missing:
        chip.l2_misses += bit_count(missing)
        fetched = burst_sectors(parameters, missing) & ~ways.valid[way]
        ways.valid[way] |= fetched
        ways.ready_at[way] = max(ways.ready_at[way], read_dram(parameters, chip, fetched, now))
    if kind == Kind.STORE or kind == Kind.ATOMIC:
        ways.written[way] |= words
        ways.valid[way] |= whole_sectors(ways.written[way])
    # A load waits for its data, a store for the line that it displaces to leave.
    ready = max(ready, ways.ready_at[way] if wanted else chip.dram.free_at)
    if side != home:
        ready += parameters.l2.far_cycles
        if copy != ABSENT and wanted:
            copies.valid[copy] |= wanted
            copies.ready_at[copy] = ready
    if kind == Kind.ATOMIC:
        chip.stores_done_at = max(chip.stores_done_at, now)
    return ready


@inlined
def _hold_line(parameters: Parameters, chip: Chip, ways: CacheSet, line: int) -> int:
    way = find_way(ways, line)
    if way == ABSENT:
        way = oldest_way(ways)
        dirty = touched_sectors(ways.written[way])
        if dirty:
            if dirty & ~ways.valid[way]:  # DRAM takes whole sectors only
                read_dram(parameters, chip, dirty & ~ways.valid[way], 0.0)
            write_dram(parameters, chip, dirty)
        assign_way(ways, way, line)
    touch_way(chip, ways, way)
    return way


@inlined
def _take_bandwidth(parameters: Parameters, chip: Chip, kind: int, words: int) -> float:
    """A simulated block pays for its followers too, since only its own L1 is simulated."""
    l2 = parameters.l2
    size = bit_count(touched_sectors(words)) * SECTOR_BYTES
    cycles = max(size / l2.bytes_per_cycle, 1 / l2.reads_per_cycle)
    if kind == Kind.STORE:
        cycles = max(cycles, size / l2.write_bytes_per_cycle, 1 / l2.writes_per_cycle)
    return occupy(chip.l2, chip.now, cycles * parameters.weight)


@inlined
def _take_atomic_unit(parameters: Parameters, chip: Chip, line: int, sectors: int, turns: int) -> float:
    """A unit updates one sector at a time, and lanes on one word take turns."""
    unit = chip.atomic_units[scramble(line >> 2) % min(parameters.l2.atomic_units, ATOMIC_UNITS)]
    occupy(unit, chip.now, (bit_count(sectors) + turns) * parameters.l2.atomic_cycles)
    return float(unit.free_at)


@inlined
def _access_without_l2(parameters: Parameters, chip: Chip, kind: int, sectors: int, turns: int, now: float) -> float:
    if kind == Kind.STORE:
        chip.stores_done_at = write_dram(parameters, chip, sectors)
        return max(now, chip.stores_done_at) + parameters.dram.latency_cycles
    if kind == Kind.ATOMIC:
        write_dram(parameters, chip, sectors)
        now += turns * parameters.dram.latency_cycles
    return read_dram(parameters, chip, sectors, now)
