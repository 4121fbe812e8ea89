"""A warp scheduler: at each issue it picks among the warps whose operands are there and whose pipe is open."""

from __future__ import annotations

from warpsim.timing.bits import lowest_bit
from warpsim.timing.candidates import enter_gate, wait_until, wake
from warpsim.timing.compiled import inlined
from warpsim.timing.issue import issue
from warpsim.timing.pipes import pipes_open_at
from warpsim.timing.register_banks import freeze_stall_counts
from warpsim.timing.state import AGE_SHIFT, NEVER, Gpu, Parameters, Sm, SubCore
from warpsim.timing.vectors import WIDTH, equal_to, least


@inlined
def visit(gpu: Gpu, sm: Sm, index: int, now: int) -> None:
    """Issue what can issue, and work out the next cycle that is worth a visit."""
    parameters, sub_core = gpu.parameters[0], sm.sub_cores[index]
    if sub_core.last_visit < now - 1:
        _look_at_gates(sm, sub_core, now - 1)
    soonest = NEVER
    for slot in range(parameters.scheduler.issue_width):
        if sub_core.next_wake <= now and (slot == 0 or not parameters.issues_different_warps):
            wake(sub_core, now)
        eligible, soonest = _look_at_gates(sm, sub_core, now)
        if eligible:
            soonest = now + 1
        if slot and parameters.issues_one_warp:
            eligible &= 1 << sub_core.last_seat
        if not eligible:
            break
        seat = _pick(parameters, sub_core, eligible)
        candidate = sub_core.candidates[seat]
        warp = sm.warps[candidate.warp]
        code = gpu.code[warp.instruction]
        sub_core.last_seat, sm.last_issues[index] = seat, now
        moved = (parameters.round_robin | code.yields) * ((1 << AGE_SHIFT) - 1)  # to the back of its block
        sub_core.priorities[seat] = sub_core.priorities[seat] & ~moved | (now + 1) & moved
        ready_at = issue(gpu, sm, sub_core, warp, now)
        if ready_at <= now + 1 and parameters.scheduler.issue_width == 1:
            enter_gate(sub_core, seat)
        elif ready_at != NEVER:
            wait_until(sub_core, seat, ready_at)
        if code.freezes & (sub_core.open_at > now + 1):
            freeze_stall_counts(gpu, sm, sub_core, now)
    earliest = now + (parameters.scheduler.issue_interval_cycles if sm.last_issues[index] == now else 1)
    sm.next_visits[index] = max(earliest, min(soonest if sub_core.used_gates else NEVER, sub_core.next_wake))


@inlined
def _look_at_gates(sm: Sm, sub_core: SubCore, now: int) -> tuple[int, int]:
    """The warps that can issue, and when the next closed gate opens. Counts the closed cycles since the last look."""
    since, eligible, soonest, gates = sub_core.last_visit + 1, 0, NEVER, sub_core.used_gates
    sub_core.last_visit = now
    while gates:
        gate = sub_core.gates[lowest_bit(gates)]
        gates &= gates - 1
        pipe_open_at = pipes_open_at(sm, gate)
        open_at = max(pipe_open_at, sub_core.open_at)
        gate.throttled += max(0, min(pipe_open_at, now + 1) - since)
        gate.undispatched += max(0, min(open_at, now + 1) - max(since, pipe_open_at))
        eligible |= gate.warps if open_at <= now else 0
        soonest = min(soonest, open_at)
    return eligible, soonest


@inlined
def _pick(parameters: Parameters, sub_core: SubCore, eligible: int) -> int:
    if eligible >> sub_core.last_seat & 1 and not parameters.round_robin:
        return sub_core.last_seat
    best, best_priority = 0, NEVER
    for first in range(0, sub_core.seats, WIDTH):
        priority = least(sub_core.priorities, first, eligible >> first)
        if priority < best_priority:
            seats = equal_to(sub_core.priorities, first, priority) & eligible >> first
            best, best_priority = first + lowest_bit(seats), priority
    return best
