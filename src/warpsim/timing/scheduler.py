"""A warp scheduler: at each issue it picks among the warps whose operands are there and whose pipe is open."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.issue import issue
from warpsim.timing.pipes import pipes_open_at
from warpsim.timing.register_banks import freeze_stall_counts
from warpsim.timing.state import AGE_SHIFT, NEVER, Gpu, Parameters, Sm, SubCore

_NOBODY = -1


@inlined
def visit(gpu: Gpu, sm: Sm, sub_core: SubCore, now: int) -> None:
    """Issue what can issue, and work out the next cycle that is worth a visit."""
    parameters = gpu.parameters[0]
    sub_core.next_visit = NEVER
    soonest = NEVER
    for slot in range(parameters.scheduler.issue_width):
        seat, soonest = _pick(parameters, sm, sub_core, now, slot)
        if seat == _NOBODY:
            break
        candidate = sub_core.candidates[seat]
        warp = sm.warps[candidate.warp]
        sub_core.last_warp, sub_core.last_issue = candidate.warp, now
        if parameters.round_robin or gpu.code[warp.instruction].yields:
            candidate.priority = candidate.priority >> AGE_SHIFT << AGE_SHIFT | (now + 1) & (1 << AGE_SHIFT) - 1
        issue(gpu, sm, sub_core, candidate, now)
        freeze_stall_counts(gpu, sm, sub_core, now)
        if warp.alive:
            if parameters.issues_different_warps:
                candidate.ready_at = max(candidate.ready_at, now + 1)
            soonest = min(soonest, max(candidate.ready_at, pipes_open_at(sm, candidate)))
    earliest = now + (parameters.scheduler.issue_interval_cycles if sub_core.last_issue == now else 1)
    sub_core.next_visit = max(earliest, min(sub_core.next_visit, soonest))


@inlined
def _pick(parameters: Parameters, sm: Sm, sub_core: SubCore, now: int, slot: int) -> tuple[int, int]:
    """The seat of the warp to issue, and the first cycle at which any other could."""
    since, banks_open_at = sub_core.last_visit + 1, sub_core.open_at
    sub_core.last_visit = now
    best = current = _NOBODY
    soonest, best_priority, eligible = NEVER, NEVER, 0
    for seat in range(sub_core.warp_count):
        candidate = sub_core.candidates[seat]
        if candidate.ready_at > now:
            soonest = min(soonest, candidate.ready_at)
            continue
        first, pipe_open_at = max(candidate.ready_at, since), pipes_open_at(sm, candidate)
        open_at = max(pipe_open_at, banks_open_at)
        candidate.throttled += max(0, min(pipe_open_at, now + 1) - first)
        candidate.undispatched += max(0, min(open_at, now + 1) - max(first, pipe_open_at))
        can_issue = open_at <= now
        eligible += can_issue
        soonest = min(soonest, NEVER if can_issue else open_at)
        priority = candidate.priority if can_issue else NEVER
        best = seat if priority < best_priority else best
        best_priority = min(best_priority, priority)
        current = seat if can_issue & (candidate.warp == sub_core.last_warp) else current

    if slot and parameters.issues_one_warp:
        chosen = current
    else:
        chosen = best if parameters.round_robin or current == _NOBODY else current
    return chosen, now + 1 if eligible > (chosen != _NOBODY) else soonest
