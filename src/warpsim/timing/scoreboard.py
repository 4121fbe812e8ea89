"""Dependences within a warp: the counters that control bits name, or on older machines a time for each register."""

from __future__ import annotations

from warpsim.sass.program import NO_COUNTER
from warpsim.timing.bits import lowest_bit
from warpsim.timing.compiled import inlined
from warpsim.timing.state import COUNTER_HISTORY, Code, Parameters, Sm, Warp
from warpsim.timing.steps import Kind, Stall


@inlined
def raise_counter(parameters: Parameters, sm: Sm, warp: Warp, counter: int, until: int, reason: int) -> None:
    if until >= warp.counter_clear_at[counter]:
        warp.counter_clear_at[counter], warp.counter_reason[counter] = until, reason
    if parameters.counted_counters >> counter & 1:
        history = sm.histories[warp.index]
        history.counter_clear_at[counter, history.counter_raises[counter] % COUNTER_HISTORY] = warp.counter_clear_at[
            counter
        ]
        history.counter_raises[counter] += 1


@inlined
def note_results(parameters: Parameters, sm: Sm, warp: Warp, code: Code, sources_read_at: int, done_at: int) -> None:
    if code.write_counter != NO_COUNTER:
        raise_counter(parameters, sm, warp, code.write_counter, done_at, code.result_reason)
    if code.read_counter != NO_COUNTER:
        raise_counter(parameters, sm, warp, code.read_counter, sources_read_at, code.result_reason)
    if not parameters.follows_control_bits:
        history = sm.histories[warp.index]
        for index in range(code.write_count):
            history.register_ready_at[code.writes[index]] = done_at
            history.register_reason[code.writes[index]] = code.result_reason


@inlined
def operands_ready_at(parameters: Parameters, sm: Sm, warp: Warp, code: Code) -> tuple[int, int]:
    """When the instruction has what it depends on, and the reason to give until then."""
    ready, reason = 0, Stall.WAIT.value
    counters, history = code.wait_mask, sm.histories[warp.index]
    while counters:
        counter = lowest_bit(counters)
        counters &= counters - 1
        if warp.counter_clear_at[counter] > ready:
            ready, reason = warp.counter_clear_at[counter], warp.counter_reason[counter]
    if code.kind == Kind.WAIT_COUNTER:
        last_needed = history.counter_raises[code.counter] - 1 - min(code.threshold, COUNTER_HISTORY - 1)
        if last_needed >= 0 and history.counter_clear_at[code.counter, last_needed % COUNTER_HISTORY] > ready:
            ready = history.counter_clear_at[code.counter, last_needed % COUNTER_HISTORY]
            reason = warp.counter_reason[code.counter]
    if not parameters.follows_control_bits:
        for index in range(code.read_count):
            register = code.reads[index]
            if history.register_ready_at[register] > ready:
                ready, reason = history.register_ready_at[register], history.register_reason[register]
    return ready, reason
