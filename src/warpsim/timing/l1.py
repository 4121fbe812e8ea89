"""The L1: sectored and write-through, with a port to the L2 and room for a limited number of open requests."""

from __future__ import annotations

from warpsim.timing.atomics import take_atomic_unit
from warpsim.timing.bits import bit_count, touched_sectors, words_of
from warpsim.timing.compiled import inlined
from warpsim.timing.copies import skips_l1
from warpsim.timing.l2 import access_l2, request_bytes
from warpsim.timing.script import LINE_WORDS, WORD_MASK
from warpsim.timing.state import MAX_MISSES, Code, Gpu, Sm, Tally, occupy
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way


@inlined
def access_lines(gpu: Gpu, sm: Sm, code: Code, tally: Tally, first: int, count: int, cached: bool, now: float) -> float:
    """Take one instruction's lines through the tag stage, in order. Returns when the last has been answered."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    sm.tags_free_at = done = max(now, sm.tags_free_at)
    for at in range(first, first + LINE_WORDS * count, LINE_WORDS):
        line, words, turns = gpu.scripts[at], gpu.scripts[at + 1] & WORD_MASK, gpu.scripts[at + 1] >> 32
        sectors = touched_sectors(words)
        tally.sectors += bit_count(sectors)
        chip.l1_sectors += bit_count(sectors)
        ways, way = gpu.l1[sm.index, set_of(line, gpu.l1.shape[1])], ABSENT
        if cached:
            way = find_way(ways, line)
            if way == ABSENT:
                way = oldest_way(ways)
                assign_way(ways, way, line)
            touch_way(chip, ways, way)
            missing = touched_sectors(words & ~ways.written[way]) & ~ways.valid[way]
            chip.l1_hits += bit_count(sectors & ~missing)
            if code.kind == Kind.STORE:
                ways.written[way] |= words
                way = ABSENT
            else:
                if ways.ready_at[way] > now + parameters.l1.latency_cycles:
                    ways.ready_at[way] += 1  # loads that wait for one line are replayed one at a time
                done = max(done, ways.ready_at[way])
                if not missing:
                    continue
                missing = 15 & ~ways.valid[way] if parameters.fetches_lines else missing
                ways.valid[way] |= missing
                words = words_of(missing)
        tally.sent_sectors += bit_count(touched_sectors(words))
        answered = _send(gpu, sm, code, line, words, turns)
        if way != ABSENT:
            ways.ready_at[way] = max(ways.ready_at[way], answered)
        done = max(done, answered)
    return max(done, sm.tags_free_at + parameters.l1.latency_cycles)


@inlined
def _send(gpu: Gpu, sm: Sm, code: Code, line: int, words: int, turns: int) -> float:
    """A busy L2 holds up the SM's port, and a busy port holds up the tag stage, once the buffers between are full."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    size, buffered = request_bytes(parameters, code.kind, words), parameters.load_store.request_buffer_cycles
    writes = code.kind == Kind.STORE or code.kind == Kind.ATOMIC
    now, needs_line = sm.tags_free_at, not skips_l1(code)
    if needs_line:
        now = max(now, sm.misses_done_at[(sm.miss_count - parameters.open_requests) % MAX_MISSES])
    sent = occupy(sm.request_port, now, size / parameters.l2.sm_write_bytes_per_cycle if writes else 1.0)
    sm.tags_free_at = max(now, sent - buffered)
    if not writes:
        sent = occupy(sm.return_port, sent, size / parameters.l2.sm_bytes_per_cycle)
    elif code.kind == Kind.ATOMIC:
        cycles = bit_count(touched_sectors(words)) * code.atomic_sector_cycles * parameters.weight
        sent = max(
            sent,
            occupy(chip.l2, chip.now, cycles),
            take_atomic_unit(parameters, chip, line, words, turns, code.adds_floats),
        )
    answered = access_l2(gpu, sm.index & gpu.l2.shape[0] - 1, code.kind, line, words, sent, True)
    if writes:
        sm.request_port.free_at = max(sm.request_port.free_at, chip.accepted_at - parameters.l2.latency_cycles)
    elif needs_line:
        sm.misses_done_at[sm.miss_count % MAX_MISSES] = answered
        sm.miss_count += 1
    return answered
