"""The register file's banks, and the reuse cache that spares them."""

from __future__ import annotations

from warpsim.timing.bits import lowest_bit
from warpsim.timing.compiled import inlined
from warpsim.timing.state import OPERAND_SLOTS, Code, Gpu, Parameters, Sm, SubCore
from warpsim.timing.steps import Stall

_READ_WINDOW_CYCLES = 3  # a fixed-latency instruction reads its sources within this many cycles (Huerta et al.)


@inlined
def read_operands(parameters: Parameters, sub_core: SubCore, warp: int, code: Code, now: int) -> None:
    """Book the banks' read ports; where they run past the window, the next instruction has to wait."""
    latest = 0.0
    if warp != sub_core.last_reader:  # the reuse cache serves only a warp's next instruction
        sub_core.last_reader, sub_core.reader_changes = warp, sub_core.reader_changes + 1
    for slot in range(OPERAND_SLOTS):
        for part in range(code.operand_widths[slot]):
            register = code.operand_registers[slot] + part
            bank, tag = register & parameters.register_banks - 1, sub_core.reader_changes << 16 | register + 1
            if sub_core.reuse_cache[bank, slot] != tag:
                free_at = max(sub_core.bank_free_at[bank], now) + parameters.register_read_cycles
                sub_core.bank_free_at[bank] = free_at
                latest = max(latest, free_at)
            sub_core.reuse_cache[bank, slot] = tag if code.operand_reuse[slot] and not code.yields else 0
    sub_core.open_at = int(latest) - _READ_WINDOW_CYCLES + 1
    if code.dispatch_cycles:
        sub_core.open_at = max(sub_core.open_at, now + 1) + code.dispatch_cycles - 1


@inlined
def freeze_stall_counts(gpu: Gpu, sm: Sm, sub_core: SubCore, now: int) -> None:
    """While the banks hold an instruction up, the pipeline stands still, and so do the counts that guard it."""
    frozen = sub_core.open_at - now - 1
    waiting = sub_core.waiting if frozen > 0 else 0
    while waiting:
        seat = lowest_bit(waiting)
        candidate = sub_core.candidates[seat]
        waiting &= waiting - 1
        if candidate.stalled_until > now + 1:
            candidate.stalled_until += frozen
            if candidate.stalled_until > sub_core.ready_at[seat]:
                instruction = sm.warps[candidate.warp].instruction
                gpu.tallies[instruction].stalls[Stall.WAIT] += candidate.stalled_until - sub_core.ready_at[seat]
                sub_core.ready_at[seat] = candidate.stalled_until
