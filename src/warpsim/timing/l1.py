"""The L1: sectored and write-through, with a port to the L2 and room for a limited number of open requests."""

from __future__ import annotations

from warpsim.timing.bits import bit_count, touched_sectors, whole_sectors, words_of
from warpsim.timing.compiled import inlined
from warpsim.timing.l2 import access_l2
from warpsim.timing.script import LINE_WORDS, WORD_MASK
from warpsim.timing.state import MAX_MISSES, SECTOR_BYTES, Code, Gpu, Sm, Tally, occupy
from warpsim.timing.steps import Kind
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, set_of, touch_way


@inlined
def access_lines(gpu: Gpu, sm: Sm, code: Code, tally: Tally, first: int, count: int, cached: bool, now: float) -> float:
    """Take one instruction's lines through the tag stage, in order. Returns when the last has been answered."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    loads = code.kind != Kind.STORE and code.kind != Kind.ATOMIC
    side = sm.index & gpu.l2.shape[0] - 1
    now = done = max(now, sm.tags_free_at)
    for at in range(first, first + LINE_WORDS * count, LINE_WORDS):
        line, words, turns = gpu.scripts[at], gpu.scripts[at + 1] & WORD_MASK, gpu.scripts[at + 1] >> 32
        sectors = wanted = touched_sectors(words)
        tally.sectors += bit_count(sectors)
        chip.l1_sectors += bit_count(sectors)
        now += 1 / parameters.l1.tags_per_cycle
        ways, way = gpu.l1[sm.index, set_of(line, gpu.l1.shape[1])], ABSENT
        if cached:
            way = find_way(ways, line)
            if way == ABSENT:
                way = oldest_way(ways)
                assign_way(ways, way, line)
            touch_way(chip, ways, way)
            chip.l1_hits += bit_count(sectors & ways.valid[way])
            if loads:
                done = max(done, ways.ready_at[way])
                if not sectors & ~ways.valid[way]:
                    continue
                wanted = (15 if parameters.fetches_lines else sectors) & ~ways.valid[way]
                words = words_of(wanted)
            ways.valid[way] |= whole_sectors(words)

        size = bit_count(wanted) * SECTOR_BYTES
        now = max(now, sm.misses_done_at[(sm.miss_count - parameters.load_store.open_requests) % MAX_MISSES])
        outward = 1.0 if loads else size / parameters.l2.sm_write_bytes_per_cycle
        sent = occupy(sm.request_port, now, outward)
        now = max(now, sent - parameters.load_store.request_buffer_cycles)
        if loads:
            sent = occupy(sm.return_port, sent, size / parameters.l2.sm_bytes_per_cycle)
        answered = access_l2(gpu, side, code.kind, line, words, turns, sent, True)
        sm.misses_done_at[sm.miss_count % MAX_MISSES] = answered
        sm.miss_count += 1
        if loads and way != ABSENT:
            ways.ready_at[way] = max(ways.ready_at[way], answered)
        done = max(done, answered)
    sm.tags_free_at = now
    return max(done, now + parameters.l1.latency_cycles - 1)
