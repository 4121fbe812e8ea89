"""IEEE arithmetic in each rounding mode, and the card's ways with denormals and NaNs."""

from __future__ import annotations

import math
from enum import Enum

import numpy as np

from warpsim.execute.ir.flow import routine
from warpsim.execute.ir.memory import perform
from warpsim.execute.ir.values import F32, F64, U32, U64, Type, Value, intrinsic, where

FLOAT_NAN = 0x7FFFFFFF
_QUIET, _INVALID = 1 << 51, 0xFFF8 << 48  # of a double's NaN
SMALLEST_NORMAL = float(np.finfo(np.float32).smallest_normal)


class Rounding(Enum):
    """Each is named for a result that is a float, then for one that is an integer. The values are C's FLT_ROUNDS."""

    RZ = TRUNC = 0
    RN = ROUND = 1
    RP = CEIL = 2
    RM = FLOOR = 3


class Arithmetic(Enum):
    ADD = "a + b"
    MULTIPLY = "a * b"
    MULTIPLY_ADD = "a * b + c"


_TO_INTEGER = {Rounding.RZ: "trunc", Rounding.RN: "roundeven", Rounding.RP: "ceil", Rounding.RM: "floor"}


def round_to_integer(value: Value, rounding: Rounding) -> Value:
    return intrinsic(_TO_INTEGER[rounding], value)


def calculate(arithmetic: Arithmetic, rounding: Rounding, *operands: Value) -> Value:
    """Rounded once. Which NaN comes out is up to the host."""
    return _nearest(arithmetic, *operands) if rounding is Rounding.RN else _directed(arithmetic, rounding, *operands)


def _nearest(arithmetic: Arithmetic, *operands: Value) -> Value:
    if arithmetic is Arithmetic.MULTIPLY_ADD:
        return intrinsic("fma", *operands)
    a, b = operands
    return a + b if arithmetic is Arithmetic.ADD else a * b


# LLVM may move arithmetic across a change of mode, but not a call to code that it cannot see.
_in_current_mode = routine(_nearest)


@routine
def _directed(arithmetic: Arithmetic, rounding: Rounding, *operands: Value) -> Value:
    perform("llvm.set.rounding", U32(rounding.value))
    result = _in_current_mode(arithmetic, *operands)
    perform("llvm.set.rounding", U32(Rounding.RN.value))
    return result


def sum_rounded_to_odd(a: Value, b: Value) -> Value:
    """An inexact sum gets an odd last bit, so that rounding it again to fewer bits is as good as rounding once."""
    total = a + b
    part = total - a
    error = (a - (total - part)) + (b - part)
    bits = total.view(Type("s", total.type.bits))
    toward_zero = bits + ((bits ^ error.view(bits.type)) >> (bits.type.bits - 1))
    return where(abs(error) > 0, toward_zero | 1, bits).view(total.type)


def is_nan(value: Value) -> Value:
    return value != value


def is_finite(value: Value) -> Value:
    return abs(value) < math.inf


def canonical(value: Value) -> Value:
    """Single precision has one NaN, whatever went in."""
    return where(is_nan(value), U32(FLOAT_NAN).view(F32), value)


@routine
def choose_nan(result: Value, *sources: Value) -> Value:
    """Unlike in single precision, the first NaN among the sources comes through, made quiet."""
    nan = U64(_INVALID)
    for source in reversed(sources):
        nan = where(is_nan(source), source.view(U64) | _QUIET, nan)
    return where(is_nan(result), nan.view(F64), result)


def signed_zero(value: Value) -> Value:
    return intrinsic("copysign", 0, value)


def flush(value: Value, smallest: float = SMALLEST_NORMAL) -> Value:
    """Denormals become zeros of the same sign."""
    return where(abs(value) < smallest, signed_zero(value), value)


def saturate(value: Value) -> Value:
    """Clamp to [+0, 1]; NaN becomes +0."""
    return where(value > 0, where(value < 1, value, 1), 0)


def rectify(value: Value) -> Value:
    """Negative numbers become +0; NaN stays."""
    return where(value <= 0, 0, value)
