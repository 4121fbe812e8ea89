"""An SM's requests linger on their way out, and one for the same line joins them, whichever warp it is from."""

from __future__ import annotations

from warpsim.timing.bits import lowest_bit
from warpsim.timing.compiled import inlined
from warpsim.timing.state.sm import Access, Sm
from warpsim.timing.state.tables import Parameters
from warpsim.timing.tags import ABSENT
from warpsim.timing.vectors import WIDTH, equal_to


@inlined
def hold_request(parameters: Parameters, sm: Sm, access: Access, line: int, stores: bool) -> int:
    """The slot of the request that this one joins; else an empty one, for which the oldest has been pushed out."""
    outbox, what, found = sm.outbox, 2 * line + stores, ABSENT
    same = equal_to(outbox.what, 0, what) | equal_to(outbox.what, WIDTH, what) << WIDTH
    if same:
        found = lowest_bit(same)
        outbox.what[found] = ABSENT
    lingers = same != 0 and (
        outbox.leaves_at[found] > sm.tags_free_at or outbox.followed_until[found] >= access.issued_at
    )
    # The schedulers' queues take turns, so the others' lines come between two instructions of one.
    if not lingers or access.lines * access.queues > parameters.l1.merge_lines:
        found = outbox.newest = outbox.newest + 1 if outbox.newest + 1 < parameters.l1.merge_lines else 0
        outbox.words[found], outbox.leaves_at[found] = 0, 0
    outbox.what[found], outbox.followed_until[found] = what, access.issued_at + parameters.l1.merge_cycles
    return found
