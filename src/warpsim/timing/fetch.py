"""The instruction and constant caches. A launch finds them empty; after that, code is taken to fit."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.state import Code, Gpu, Sm, occupy

INSTRUCTIONS_PER_LINE = 8
CONSTANT_LINE_BYTES = 64
NO_CONSTANT = -1


@inlined
def instruction_ready_at(gpu: Gpu, sm: Sm, instruction: int, now: int) -> int:
    """Reaching a line also starts the fetch of the next few."""
    cache, ready_at = gpu.parameters[0].instructions, gpu.code_ready_at[sm.index]
    line = instruction // INSTRUCTIONS_PER_LINE
    last = min(line + cache.prefetch_lines, ready_at.size - 1)
    if not (ready_at[line] and ready_at[last]):
        for ahead in range(line, last + 1):
            if not ready_at[ahead]:
                ready_at[ahead] = 1 + int(occupy(sm.instruction_fetch, now, cache.line_cycles)) + cache.miss_cycles
    return int(ready_at[line]) - 1


@inlined
def constant_ready_at(gpu: Gpu, sm: Sm, code: Code, now: int) -> int:
    if code.constant_line == NO_CONSTANT:
        return 0
    ready_at = gpu.constant_ready_at[sm.index]
    if not ready_at[code.constant_line]:
        ready_at[code.constant_line] = 1 + now + gpu.parameters[0].constants.miss_cycles
    return int(ready_at[code.constant_line]) - 1
