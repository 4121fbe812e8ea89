"""Constant banks."""

from __future__ import annotations

from warpsim.execute.ir.values import U32, Value
from warpsim.execute.state import BANK_BYTES, Warp
from warpsim.sass.program import Constant, Program


def read_constant(
    warp: Warp, site: int, lanes: Value, program: Program, operand: Constant, index: Value | None, size: int
) -> list[Value]:
    start = warp.constants + operand.bank * BANK_BYTES + operand.offset
    return [(start + offset).load(U32) for offset in range(0, size, 4)]
