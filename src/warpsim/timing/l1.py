"""The L1: sectored and write-through, with a port to the L2 and room for a limited number of open requests."""

from __future__ import annotations

from warpsim.timing.atomics import take_atomic_unit
from warpsim.timing.bits import bit_count, touched_sectors, words_of
from warpsim.timing.compiled import inlined
from warpsim.timing.copies import skips_l1
from warpsim.timing.crossbar import request_bytes, take_bandwidth
from warpsim.timing.l2 import access_l2
from warpsim.timing.outbox import hold_request
from warpsim.timing.prefetch import prefetch_line
from warpsim.timing.script import LINE_WORDS, WORD_MASK
from warpsim.timing.state.chip import CacheSet
from warpsim.timing.state.gpu import Gpu, Tally
from warpsim.timing.state.server import occupy
from warpsim.timing.state.sizes import MAX_MISSES
from warpsim.timing.state.sm import Access, Sm
from warpsim.timing.state.tables import Code
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way, use_stamp


@inlined
def access_lines(gpu: Gpu, sm: Sm, code: Code, tally: Tally, access: Access, now: float) -> float:
    """Take one instruction's lines through the tag stage, in order. Returns when the last has been answered."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    sm.tags_free_at = done = max(now, sm.tags_free_at)
    for index in range(access.lines):
        at = access.first + LINE_WORDS * index
        line, words, turns = gpu.scripts[at] + access.offset, gpu.scripts[at + 1] & WORD_MASK, gpu.scripts[at + 1] >> 32
        if index + 1 < access.lines:
            prefetch_line(gpu, sm, gpu.scripts[at + LINE_WORDS] + access.offset)
        sectors = touched_sectors(words)
        tally.sectors += bit_count(sectors)
        chip.l1_sectors += bit_count(sectors)
        ways, way = gpu.l1[sm.index, set_of(line, gpu.l1.shape[1])], ABSENT
        if access.cached:
            way = _hold_line(gpu, sm, ways, line)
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
        answered = _request(gpu, sm, code, tally, access, line, words, turns)
        if way != ABSENT:
            ways.ready_at[way] = max(ways.ready_at[way], answered)
        done = max(done, answered)
    return max(done, sm.tags_free_at + parameters.l1.latency_cycles)


@inlined
def invalidate_l1(gpu: Gpu, sm: Sm) -> None:
    sm.stale_until = use_stamp(gpu.chip[0])


@inlined
def _hold_line(gpu: Gpu, sm: Sm, ways: CacheSet, line: int) -> int:
    way = find_way(ways, line)
    if way == ABSENT or ways.used_at[way] <= sm.stale_until:
        way = oldest_way(ways) if way == ABSENT else way
        assign_way(ways, way, line)
    touch_way(gpu.chip[0], ways, way)
    return way


@inlined
def _request(gpu: Gpu, sm: Sm, code: Code, tally: Tally, access: Access, line: int, words: int, turns: int) -> float:
    """Ask the L2, in a request of its own or in one that has yet to leave."""
    parameters, chip, outbox, now = gpu.parameters[0], gpu.chip[0], sm.outbox, sm.tags_free_at
    stores, slot, before = code.kind == Kind.STORE, ABSENT, 0
    if parameters.l1.merge_cycles and (access.cached or stores) and not code.in_bulk:
        slot = hold_request(parameters, sm, access, line, stores)
        before = outbox.words[slot]
        outbox.words[slot] |= words
    size = request_bytes(parameters, code.kind, words | before) - request_bytes(parameters, code.kind, before)
    sectors = bit_count(touched_sectors(words) & ~touched_sectors(before))
    tally.sent_sectors += sectors
    sent = _leave_sm(gpu, sm, code, line, words, turns, size, before == 0)
    if slot != ABSENT:
        ready = max(
            sm.request_port.free_at if before == 0 else 0, now + access.lines * parameters.shared.pass_latency_cycles
        )
        if stores:  # the crossbar buffers little, so that a store waits here for a busy L2
            ready = max(ready, chip.l2_writes.free_at)
        outbox.leaves_at[slot] = max(outbox.leaves_at[slot], ready + parameters.l1.merge_cycles)
    side = sm.index & gpu.l2.shape[0] - 1
    if parameters.has_l2:
        sent = max(sent, take_bandwidth(parameters, chip, code.kind, line, words, size, sectors, before == 0, sent))
    answered = access_l2(gpu, side, code.kind, line, words, sent, before == 0, sectors)
    if stores or code.kind == Kind.ATOMIC:
        sm.request_port.free_at = max(sm.request_port.free_at, chip.accepted_at - parameters.l2.latency_cycles)
    elif not skips_l1(code):
        sm.misses_done_at[sm.miss_count % MAX_MISSES] = answered
        sm.miss_count += 1
    return answered


@inlined
def _leave_sm(gpu: Gpu, sm: Sm, code: Code, line: int, words: int, turns: int, size: int, is_new: bool) -> float:
    """A busy L2 holds up the SM's port, and a busy port holds up the tag stage, once the buffers between are full."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    writes = code.kind == Kind.STORE or code.kind == Kind.ATOMIC
    now = sm.tags_free_at
    if is_new and not skips_l1(code):
        now = max(now, sm.misses_done_at[(sm.miss_count - parameters.open_requests) % MAX_MISSES])
    sent = occupy(sm.request_port, now, size / parameters.l2.sm_write_bytes_per_cycle if writes else 1.0 * is_new)
    if is_new:
        sm.tags_free_at = max(now, sent - parameters.load_store.request_buffer_cycles)
    if not writes:
        sent = occupy(sm.return_port, sent, size / parameters.l2.sm_bytes_per_cycle)
    elif code.kind == Kind.ATOMIC:
        cycles = bit_count(touched_sectors(words)) * code.atomic_sector_cycles * parameters.weight
        sent = max(
            sent,
            occupy(chip.l2_writes, chip.now, cycles) - parameters.l2_slack_cycles,
            take_atomic_unit(gpu, line, words, turns, code.adds_floats),
        )
    return sent
