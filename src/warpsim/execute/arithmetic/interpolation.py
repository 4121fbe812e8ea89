"""The special function unit's piecewise quadratics.

The method is Oberman and Siu's ("A High-Performance Area-Efficient Multifunction Interpolator", ARITH 2005). The
coefficients in interpolation.json are fitted to an H100's results by tests/differential/special_functions.py.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

import numpy as np

from warpsim.execute.ir.function import current
from warpsim.execute.ir.memory import Pointer
from warpsim.execute.ir.values import F64, S32, S64, U64, Value, intrinsic, where

COEFFICIENTS = Path(__file__).with_name("interpolation.json")
OFFSET_BITS = 17  # of the place within a segment
UNIT = 2.0**-40  # of the coefficients


@cache
def _segments() -> dict[str, list[list[int]]]:
    segments: dict[str, list[list[int]]] = json.loads(COEFFICIENTS.read_text())["segments"]
    return segments


def _table(name: str, words: list[int]) -> Pointer:
    entries = ", ".join(f"i64 {word}" for word in words)
    current().declarations.add(f"@{name} = private constant [{len(words)} x i64] [{entries}]")
    return Pointer(f"@{name}")


def _short_square(offset: Value) -> Value:
    """The squarer drops the low bits of each partial product before it adds them."""
    total = offset & 0
    for bit in range(2, OFFSET_BITS):
        total += where(offset & 1 << bit != 0, offset >> OFFSET_BITS + 1 - bit, 0)
    return total >> 1


def interpolate(function: str, place: Value) -> Value:
    """Exactly, as a double. The low bits of `place` are an offset, and the rest must number one of the segments."""
    segments = np.array(_segments()[function])
    offset, row = place & (1 << OFFSET_BITS) - 1, (place >> OFFSET_BITS) * 8
    constants = _table(f"{function}.constants", segments[:, 0].astype(np.float64).view(np.int64).tolist())
    slopes = _table(f"{function}.slopes", segments[:, 1:].astype(np.int32).view(np.int64).ravel().tolist())
    pair = slopes.gather(S64, row)
    linear, quadratic = pair.to(S32).to(F64), (pair >> 32).to(S32).to(F64)
    total = intrinsic("fma", linear, offset.view(S32).to(F64), constants.gather(U64, row).view(F64))
    return intrinsic("fma", quadratic, _short_square(offset).view(S32).to(F64), total) * UNIT
