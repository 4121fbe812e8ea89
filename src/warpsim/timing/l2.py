"""The L2: sectored and write-back.

A large one has two partitions. Every line has its home in one of them; an SM on the other side reaches it through its
own partition, which keeps a copy.

The SMs take turns through a slice of time, so the queues that they share take each request as arriving at the
slice's start: otherwise the SM that goes last would wait for requests that come after its own.
"""

from __future__ import annotations

from warpsim.timing.bits import bit_count, scramble, touched_sectors, whole_sectors, words_of
from warpsim.timing.compiled import Array, inlined, widen
from warpsim.timing.dram import burst_sectors, read_dram, write_dram
from warpsim.timing.prefetch import prefetch
from warpsim.timing.state import NEVER, OPEN_READS, SECTOR_BYTES, WAYS, CacheSet, Chip, Gpu, Parameters, occupy
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way

_PAGE_SHIFT = 5  # the lines of 4 KB share a home
_SLICE_SHIFT = 2  # and those of 512 bytes a slice


@inlined
def home_of(l2: Array, line: int) -> int:
    return int(scramble(line >> _PAGE_SHIFT) & l2.shape[0] - 1)


@inlined
def prefetch_l2(gpu: Gpu, line: int) -> None:
    index = set_of(line, gpu.l2.shape[1])
    for side in range(gpu.l2.shape[0]):
        prefetch(gpu.l2[side], index, gpu.l2.itemsize)
    prefetch(gpu.chip[0].open_reads, scramble(line) % OPEN_READS, 1)


@inlined
def request_bytes(parameters: Parameters, kind: int, words: int) -> int:
    incomplete = kind == Kind.STORE and whole_sectors(words) != touched_sectors(words)
    header = parameters.l2.write_header_bytes if incomplete else 0
    return bit_count(touched_sectors(words)) * SECTOR_BYTES + header


@inlined
def access_l2(gpu: Gpu, side: int, kind: int, line: int, words: int, now: float, simulated: bool) -> float:
    """One request for one line, from an SM in partition `side`. Returns when the warp has its answer."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    sectors = touched_sectors(words)
    if not parameters.has_l2:
        return _access_without_l2(parameters, chip, kind, line, sectors, now)
    merges = kind != Kind.STORE and kind != Kind.ATOMIC and _is_being_read(parameters, chip, line, sectors, now)
    if simulated:
        now = max(now, _take_bandwidth(parameters, chip, kind, words, merges))
        chip.l2_sectors += bit_count(sectors)
    chip.accepted_at = now
    home, index = home_of(gpu.l2, line), set_of(line, gpu.l2.shape[1])
    now += parameters.l2.spread_cycles * (scramble(line >> _SLICE_SHIFT) / (1 << 31) - 0.5)
    now += parameters.l2.sector_cycles * (bit_count(sectors) - 1)
    ready: float = now + parameters.l2.latency_cycles
    wanted = 0 if kind == Kind.STORE else sectors

    copies, copy = gpu.l2[side, index], ABSENT
    if side != home and kind != Kind.ATOMIC:
        copy = _hold_line(parameters, chip, copies, line)
        wanted &= ~copies.valid[copy]
        if kind == Kind.STORE:
            copies.valid[copy] |= whole_sectors(words)
        elif not wanted:
            return max(ready, float(copies.ready_at[copy]))
        chip.l2_misses += bit_count(wanted)
        chip.l2_sectors += bit_count(wanted if wanted else sectors) * simulated
    if side != home and simulated:
        _look_up(parameters, chip, 1.0)

    ways = gpu.l2[home, index]
    way = _hold_line(parameters, chip, ways, line)
    missing = wanted & ~ways.valid[way]
    if missing:
        chip.l2_misses += bit_count(missing)
        fetched = burst_sectors(parameters, missing) & ~ways.valid[way]
        ways.valid[way] |= fetched
        ways.ready_at[way] = max(ways.ready_at[way], read_dram(parameters, chip, line, fetched, now))
    if kind == Kind.STORE or kind == Kind.ATOMIC:
        if not ways.written[way]:
            _limit_dirty_lines(parameters, chip, ways, index)
        ways.written[way] |= words
        ways.valid[way] |= whole_sectors(ways.written[way])
    if wanted:
        ready = max(ready, ways.ready_at[way])
    else:  # a store waits for the line that it displaces to leave
        chip.accepted_at = max(now, chip.dram.free_at - parameters.dram.latency_cycles)
    if side != home:
        ready += parameters.l2.far_cycles
        if copy != ABSENT and wanted:
            copies.valid[copy] |= wanted
            copies.ready_at[copy] = ready
    return ready


@inlined
def _hold_line(parameters: Parameters, chip: Chip, ways: CacheSet, line: int) -> int:
    way = find_way(ways, line)
    if way == ABSENT:
        way = oldest_way(ways)
        if ways.written[way]:
            _write_back(parameters, chip, ways, way)
        assign_way(ways, way, line)
    touch_way(chip, ways, way)
    return way


@inlined
def _write_back(parameters: Parameters, chip: Chip, ways: CacheSet, way: int) -> None:
    dirty, line = touched_sectors(ways.written[way]), ways.lines[way] - 1
    if dirty & ~ways.valid[way]:  # DRAM takes whole sectors only
        read_dram(parameters, chip, line, dirty & ~ways.valid[way], 0.0)
        ways.valid[way] |= dirty
    write_dram(parameters, chip, line, dirty)
    ways.written[way] = 0


@inlined
def _limit_dirty_lines(parameters: Parameters, chip: Chip, ways: CacheSet, index: int) -> None:
    dirty, oldest = 0.0, NEVER
    incomplete_weight = max(1.0, parameters.l2.dirty_share / parameters.l2.incomplete_share)
    for way in range(WAYS):
        written = widen(ways.written[way])
        dirty += incomplete_weight if written & ~words_of(widen(ways.valid[way])) else written != 0
        oldest = min(oldest, ways.used_at[way] * WAYS + way if ways.written[way] else NEVER)
    # Sets round the limit up or down in turn, so that it holds on average.
    if dirty and dirty + 1 > parameters.l2.dirty_share * WAYS + (index >> 3) % 8 / 8:
        _write_back(parameters, chip, ways, oldest % WAYS)


@inlined
def _is_being_read(parameters: Parameters, chip: Chip, line: int, sectors: int, now: float) -> bool:
    """Whether an answer with these sectors is already on its way to some SM, so that the two can share part of it."""
    if parameters.l2.merged_cost == 1:
        return False
    read = chip.open_reads[scramble(line) % OPEN_READS]
    if read.what == line << 4 | sectors and abs(now - read.since) < parameters.l2.latency_cycles:
        return True
    read.what, read.since = line << 4 | sectors, now
    return False


@inlined
def _take_bandwidth(parameters: Parameters, chip: Chip, kind: int, words: int, merges: bool) -> float:
    """A simulated block pays for its followers too, since only its own L1 is simulated."""
    l2, share = parameters.l2, parameters.l2.merged_cost if merges else 1.0
    size = request_bytes(parameters, kind, words) * parameters.weight * share
    taken = _look_up(parameters, chip, share)
    if kind == Kind.STORE:
        rate = min(l2.bytes_per_cycle, l2.write_bytes_per_cycle)
        taken = max(taken, occupy(chip.l2_writes, chip.now, size / rate))
    elif kind != Kind.ATOMIC:
        occupy(chip.l2_writes, chip.now, size / l2.bytes_per_cycle * l2.read_cost_to_writes)
        taken = max(taken, occupy(chip.l2_reads, chip.now, size / l2.bytes_per_cycle))
    return taken - parameters.l2_slack_cycles


@inlined
def _look_up(parameters: Parameters, chip: Chip, share: float) -> float:
    return occupy(chip.l2_tags, chip.now, share * parameters.weight / parameters.l2.requests_per_cycle)


@inlined
def _access_without_l2(parameters: Parameters, chip: Chip, kind: int, line: int, sectors: int, now: float) -> float:
    chip.accepted_at = now
    if kind == Kind.STORE or kind == Kind.ATOMIC:
        chip.accepted_at = max(now, write_dram(parameters, chip, line, sectors))
    if kind == Kind.STORE:
        return chip.accepted_at + parameters.dram.latency_cycles
    return read_dram(parameters, chip, line, sectors, now)
