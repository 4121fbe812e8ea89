"""An SM's requests linger on their way out, and one for the same line joins them, whichever warp it is from."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.state import MAX_OUTBOX, Outbox, Parameters
from warpsim.timing.tags import ABSENT


@inlined
def find_request(outbox: Outbox, line: int, stores: bool, now: float) -> int:
    found = ABSENT
    for slot in range(MAX_OUTBOX):
        if (outbox.what[slot] == 2 * line + stores) & (outbox.leaves_at[slot] > now):
            found = slot
    return found


@inlined
def add_request(parameters: Parameters, outbox: Outbox, line: int, stores: bool) -> int:
    """It pushes out the oldest."""
    slot = outbox.newest = outbox.newest + 1 if outbox.newest + 1 < parameters.l1.merge_lines else 0
    outbox.what[slot], outbox.words[slot], outbox.leaves_at[slot] = 2 * line + stores, 0, 0
    return slot
