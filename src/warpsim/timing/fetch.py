"""The instruction and constant caches. A launch finds them empty; constants that no lane indexes then stay."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.script import LINE_WORDS, lines_of
from warpsim.timing.state import Code, Gpu, Sm, occupy
from warpsim.timing.tags import ABSENT, assign_way, find_way, oldest_way, touch_way

INSTRUCTIONS_PER_LINE = 8
CONSTANT_LINE_BYTES = 64
NO_CONSTANT = -1
_LINES_PER_KB = 8


@inlined
def instruction_ready_at(gpu: Gpu, sm: Sm, instruction: int, now: int) -> int:
    """Reaching a line also starts the fetch of the next few."""
    cache, lines = gpu.parameters[0].instructions, gpu.code_lines[sm.index]
    first = instruction // INSTRUCTIONS_PER_LINE
    for index in range(first, min(first + cache.prefetch_lines + 1, lines.size)):
        line = lines[index]
        age = sm.code_fetches - line.fetch
        if not line.fetch or age >= cache.size_kb * _LINES_PER_KB:
            # A launch loads the start of its code into the outer cache.
            far = (age if line.fetch else index) >= cache.outer_size_kb * _LINES_PER_KB
            start = occupy(sm.instruction_fetch, now, cache.outer_miss_line_cycles if far else cache.line_cycles)
            sm.code_fetches += 1
            line.fetch, line.ready_at = sm.code_fetches, int(start) + cache.miss_cycles
    return int(lines[first].ready_at)


@inlined
def constant_ready_at(gpu: Gpu, sm: Sm, code: Code, now: int) -> int:
    if code.constant_line == NO_CONSTANT:
        return 0
    ready_at = gpu.constant_ready_at[sm.index]
    if not ready_at[code.constant_line]:
        ready_at[code.constant_line] = 1 + now + code.constant_miss_cycles
    return int(ready_at[code.constant_line]) - 1


@inlined
def count_reloads(gpu: Gpu, sm: Sm, request: int) -> int:
    """The lines of a table in constant memory that are not in its small cache."""
    reloads = 0
    for index in range(lines_of(gpu.scripts[request])):
        line = gpu.scripts[request + 1 + LINE_WORDS * index]
        ways = sm.constant_cache[line % gpu.parameters[0].constants.size_kb]
        way = find_way(ways, line)
        if way == ABSENT:
            way = oldest_way(ways)
            assign_way(ways, way, line)
            reloads += 1
        touch_way(gpu.chip[0], ways, way)
    return reloads
