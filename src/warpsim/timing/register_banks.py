"""The register file's banks, and the reuse cache that spares them."""

from __future__ import annotations

from warpsim.timing.compiled import inlined
from warpsim.timing.state import OPERAND_SLOTS, Code, Parameters, SubCore

_READ_WINDOW_CYCLES = 3  # a fixed-latency instruction reads its sources within this many cycles (Huerta et al.)


@inlined
def read_operands(parameters: Parameters, sub_core: SubCore, warp: int, code: Code, now: int) -> None:
    """Book the banks' read ports; where they run past the window, the next instruction has to wait."""
    latest = 0.0
    for slot in range(OPERAND_SLOTS):
        for part in range(code.operand_widths[slot]):
            register = code.operand_registers[slot] + part
            bank, tag = register & parameters.register_banks - 1, warp << 16 | register + 1
            if sub_core.reuse_cache[slot, bank] != tag:
                free_at = max(sub_core.bank_free_at[bank], now) + parameters.register_read_cycles
                sub_core.bank_free_at[bank] = free_at
                latest = max(latest, free_at)
            sub_core.reuse_cache[slot, bank] = tag if code.operand_reuse[slot] and not code.yields else 0
    sub_core.open_at = int(latest) - _READ_WINDOW_CYCLES + 1
    if code.dispatch_cycles:
        sub_core.open_at = max(sub_core.open_at, now + 1) + code.dispatch_cycles - 1
