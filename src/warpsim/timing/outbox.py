"""An SM's requests linger on their way out, and one for the same line joins them, whichever warp it is from."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.state import MAX_OUTBOX, Access, Parameters, Sm
from warpsim.timing.tags import ABSENT


@inlined
def hold_request(parameters: Parameters, sm: Sm, access: Access, line: int, stores: bool) -> int:
    """The slot of the request that this one joins; else an empty one, for which the oldest has been pushed out."""
    outbox, found = sm.outbox, ABSENT
    for slot in range(MAX_OUTBOX):
        lingers = (outbox.leaves_at[slot] > sm.tags_free_at) | (outbox.followed_until[slot] >= access.issued_at)
        if (outbox.what[slot] == 2 * line + stores) & lingers:
            found = slot
    # The schedulers' queues take turns, so the others' lines come between two instructions of one.
    if found == ABSENT or access.lines * access.queues > parameters.l1.merge_lines:
        if found != ABSENT:
            outbox.what[found] = ABSENT
        found = outbox.newest = outbox.newest + 1 if outbox.newest + 1 < parameters.l1.merge_lines else 0
        outbox.what[found], outbox.words[found], outbox.leaves_at[found] = 2 * line + stores, 0, 0
    outbox.followed_until[found] = access.issued_at + parameters.l1.merge_cycles
    return found
