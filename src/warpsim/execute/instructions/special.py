"""The special function unit."""

from __future__ import annotations

import math

from warpsim.execute.arithmetic.rounding import canonical, flush
from warpsim.execute.definition import instruction
from warpsim.execute.ir.flow import routine
from warpsim.execute.ir.values import F32, F64, S32, U32, U64, Value, intrinsic
from warpsim.execute.operands import Operands

_FUNCTIONS = {name: name for name in ("RCP", "RSQ", "SQRT", "EX2", "LG2", "SIN", "COS", "TANH", "RCP64H", "RSQ64H")}


@routine
def _evaluate(name: str, x: Value) -> Value:
    if name.endswith("64H"):
        x = (x.view(U32).to(U64) << 32).view(F64)
        return ((1 / (x if name == "RCP64H" else intrinsic("sqrt", x))).view(U64) >> 32).to(U32)
    x = flush(x).to(F64)
    if name in ("SIN", "COS"):
        x = x * math.tau
    if name != "RCP":
        x = intrinsic({"RSQ": "sqrt", "EX2": "exp2", "LG2": "log2"}.get(name, name.lower()), x)
    return canonical(flush((1 / x if name in ("RCP", "RSQ") else x).to(F32)))


@instruction("MUFU", modifiers=[_FUNCTIONS])
def special_function(op: Operands) -> Value:
    name = op.choice(_FUNCTIONS)
    if name.endswith("64H") and not hasattr(op[1], "negated"):
        return _evaluate(name, (op.f64(1).view(U64) >> 32).to(U32).view(F32))
    return _evaluate(name, op.f32(1))


@instruction("FCHK")
def check_division(op: Operands) -> Value:
    """Whether a quotient needs the slow path."""
    a, b = (((op.f32(i).view(S32) >> 23) & 0xFF) - 127 for i in (1, 2))
    return (a <= -103) | (a >= 128) | (b <= -126) | (b >= 125) | (a - b <= -125) | (a - b >= 127)
