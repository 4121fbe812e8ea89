"""The L1: sectored and write-through, with a port to the L2 and room for a limited number of open requests."""

from __future__ import annotations

from warpsim.timing.atomics import take_atomic_unit
from warpsim.timing.bits import bit_count, touched_sectors, words_of
from warpsim.timing.compiled import inlined
from warpsim.timing.copies import skips_l1
from warpsim.timing.l2 import access_l2, prefetch_l2, request_bytes
from warpsim.timing.prefetch import prefetch
from warpsim.timing.script import LINE_WORDS, WORD_MASK
from warpsim.timing.state import MAX_MISSES, MERGING_LINES, NEVER, Code, Gpu, Sm, Tally, Warp, occupy
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way


@inlined
def access_lines(
    gpu: Gpu, sm: Sm, warp: Warp, code: Code, tally: Tally, first: int, count: int, cached: bool, now: float
) -> float:
    """Take one instruction's lines through the tag stage, in order. Returns when the last has been answered."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    sm.tags_free_at = done = max(now, sm.tags_free_at)
    merging = code.kind == Kind.STORE and count <= MERGING_LINES and parameters.l1.merge_cycles > 0
    follows = merging and done <= warp.store_sent_at + parameters.l1.merge_cycles
    for index in range(count):
        prefetch(gpu.l1[sm.index], set_of(gpu.scripts[first + LINE_WORDS * index], gpu.l1.shape[1]), gpu.l1.itemsize)
        prefetch_l2(gpu, gpu.scripts[first + LINE_WORDS * index])
    for index in range(count):
        at = first + LINE_WORDS * index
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
                if missing or ways.ready_at[way] > now + parameters.l1.latency_cycles:
                    ways.ready_at[way] += not missing  # loads that wait for one line are replayed one at a time
                    occupy(sm.data_stage, now, parameters.l1.replay_cycles)
                done = max(done, ways.ready_at[way])
                if not missing:
                    continue
                missing = 15 & ~ways.valid[way] if parameters.fetches_lines else missing
                ways.valid[way] |= missing
                words = words_of(missing)
        joins = merging and _joins_last_store(warp, index, line, words, follows)
        sent = sm.tags_free_at
        if not joins:
            tally.sent_sectors += bit_count(touched_sectors(words))
            sent = _leave_sm(gpu, sm, code, line, words, turns)
        answered = access_l2(gpu, sm.index & gpu.l2.shape[0] - 1, code.kind, line, words, sent, not joins)
        _note_answer(gpu, sm, code, answered)
        if way != ABSENT:
            ways.ready_at[way] = max(ways.ready_at[way], answered)
        done = max(done, answered)
    if code.kind == Kind.STORE:
        warp.store_sent_at = max(sm.tags_free_at, sm.request_port.free_at) if merging else -NEVER
    return max(done, sm.tags_free_at + parameters.l1.latency_cycles)


@inlined
def _joins_last_store(warp: Warp, index: int, line: int, words: int, follows: bool) -> bool:
    """A store that fills in other words of the sectors of one still in the SM travels with it."""
    joins = follows and warp.store_lines[index] == line and not touched_sectors(words) & ~warp.store_sectors[index]
    if not joins:
        warp.store_lines[index], warp.store_sectors[index] = line, touched_sectors(words)
    return joins


@inlined
def _leave_sm(gpu: Gpu, sm: Sm, code: Code, line: int, words: int, turns: int) -> float:
    """A busy L2 holds up the SM's port, and a busy port holds up the tag stage, once the buffers between are full."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    size, buffered = request_bytes(parameters, code.kind, words), parameters.load_store.request_buffer_cycles
    writes = code.kind == Kind.STORE or code.kind == Kind.ATOMIC
    now = sm.tags_free_at
    if not skips_l1(code):
        now = max(now, sm.misses_done_at[(sm.miss_count - parameters.open_requests) % MAX_MISSES])
    sent = occupy(sm.request_port, now, size / parameters.l2.sm_write_bytes_per_cycle if writes else 1.0)
    sm.tags_free_at = max(now, sent - buffered)
    if not writes:
        sent = occupy(sm.return_port, sent, size / parameters.l2.sm_bytes_per_cycle)
    elif code.kind == Kind.ATOMIC:
        cycles = bit_count(touched_sectors(words)) * code.atomic_sector_cycles * parameters.weight
        sent = max(
            sent,
            occupy(chip.l2_writes, chip.now, cycles) - parameters.l2_slack_cycles,
            take_atomic_unit(parameters, chip, line, words, turns, code.adds_floats),
        )
    return sent


@inlined
def _note_answer(gpu: Gpu, sm: Sm, code: Code, answered: float) -> None:
    if code.kind == Kind.STORE or code.kind == Kind.ATOMIC:
        accepted_at = gpu.chip[0].accepted_at - gpu.parameters[0].l2.latency_cycles
        sm.request_port.free_at = max(sm.request_port.free_at, accepted_at)
    elif not skips_l1(code):
        sm.misses_done_at[sm.miss_count % MAX_MISSES] = answered
        sm.miss_count += 1
