"""Floating-point formats from 64 bits down to 4, and the integer types."""

from __future__ import annotations

import math
from enum import Enum

from warpsim.execute.arithmetic.rounding import Rounding, is_finite, is_nan, round_to_integer
from warpsim.execute.ir.flow import routine
from warpsim.execute.ir.lanes import maximum, minimum
from warpsim.execute.ir.values import F16, F32, F64, S32, U8, U16, U32, U64, Type, Value, intrinsic, where

INTEGERS = {f"{kind.upper()}{bits}": Type(kind, bits) for kind in "us" for bits in (2, 4, 8, 16, 32, 64)}


class Format(Enum):
    F64 = 64, 11, 52
    F32 = 32, 8, 23
    TF32 = 32, 8, 10
    F16 = 16, 5, 10
    BF16 = 16, 8, 7
    E5M2 = 8, 5, 2
    E4M3 = 8, 4, 3
    E3M2 = 6, 3, 2
    E2M3 = 6, 2, 3
    E2M1 = 4, 2, 1
    E8 = 8, 8, 0  # an unsigned power of two

    def __init__(self, bits: int, exponent_bits: int, fraction_bits: int) -> None:
        self.bits, self.fraction_bits = bits, fraction_bits
        self.bias = 2 ** (exponent_bits - 1) - 1
        self.smallest_normal = 2.0 ** (1 - self.bias)

    @property
    def largest(self) -> float:
        if self is Format.E4M3:  # it has no infinity, and uses that exponent for numbers
            return 448.0
        return math.ldexp(2 - 2.0**-self.fraction_bits, self.bias + (self.bits < 8))  # nor have these, or NaN

    @property
    def stride(self) -> int:
        """The bits that one takes in a register."""
        return 8 if self.bits == 6 else self.bits


def limits(integer: Type) -> tuple[int, int]:
    lowest = -(1 << integer.bits - 1) if integer.kind == "s" else 0
    return lowest, lowest + (1 << integer.bits) - 1


def clamp(value: Value, integer: Type) -> Value:
    """Limit to the range of a narrower type."""
    lowest, highest = limits(integer)
    return minimum(maximum(value, lowest), highest)


def decode(bits: Value, format: Format) -> Value:
    """The number that a format's bits stand for, in single precision unless it needs double."""
    match format:
        case Format.F64:
            return bits.view(F64)
        case Format.F32 | Format.TF32:
            return bits.view(F32)
        case Format.F16:
            return bits.view(F16).to(F32)
        case Format.BF16:
            return (bits.to(U32) << 16).view(F32)
        case Format.E8:
            return where(bits == 0xFF, math.nan, maximum(bits.to(U32) << 23, 1 << 22).view(F32))
    # The bits of a small format are those of a half-precision number, scaled by the difference in bias.
    wide, all_ones = bits.to(U16), (1 << format.bits - 1) - 1
    half = wide >> format.bits - 1 << 15 | (wide & all_ones) << Format.F16.fraction_bits - format.fraction_bits
    number = decode(half, Format.F16) * 2.0 ** (Format.F16.bias - format.bias)
    return where(wide & all_ones == all_ones, math.nan, number) if format is Format.E4M3 else number


def encode(value: Value, format: Format, rounding: Rounding = Rounding.RN) -> Value:
    """Round a number to a format, and give its bits. A NaN gets all bits but the sign."""
    if format is Format.F64:
        return value.to(F64).view(U64)
    if format is Format.E8:
        magnitude = abs(value).view(U32)
        goes_up = (magnitude > 1 << 22) & (magnitude << 9 != 0) & is_finite(value)
        return ((magnitude >> 23) + (goes_up.to(U32) if rounding is Rounding.RP else 0)).to(U8)
    rounds_by_itself = (Format.F32, Format.F16, Format.BF16) if value.type.bits == 32 else (Format.F32,)
    if rounding is not Rounding.RN or format not in rounds_by_itself:
        value = _round(value, format, rounding)
    bits = _nearest_bits(value.to(F32), format)
    nan = limits(S32)[1] >> 13 << 13 if format is Format.TF32 else (1 << format.bits - 1) - 1
    return where(is_nan(value), nan, bits)


def _nearest_bits(value: Value, format: Format) -> Value:
    match format:
        case Format.F16:
            return value.to(F16).view(U16)
        case Format.BF16:
            bits = value.view(U32)
            return (bits + 0x7FFF + (bits >> 16 & 1) >> 16).to(U16)
        case Format.F32 | Format.TF32:
            return value.view(U32)
    half = _nearest_bits(value * 2.0 ** (format.bias - Format.F16.bias), Format.F16)
    return (half >> 15 << format.bits - 1 | (half & 0x7FFF) >> Format.F16.fraction_bits - format.fraction_bits).to(U8)


@routine
def _round(value: Value, format: Format, rounding: Rounding) -> Value:
    """Scale until the format's last place is the units, round to an integer, and scale back."""
    value = value.to(F64)
    exponent = maximum(abs(value), format.smallest_normal).view(U64) >> 52
    last_place = exponent - format.fraction_bits
    units = value * (2 * Format.F64.bias - last_place << 52).view(F64)
    rounded = round_to_integer(units, rounding) * (last_place << 52).view(F64)
    above = math.inf if rounding in (Rounding.RN, Rounding.RP) else format.largest
    below = math.inf if rounding in (Rounding.RN, Rounding.RM) else format.largest
    rounded = where(rounded > format.largest, above, where(rounded < -format.largest, -below, rounded))
    return where(is_finite(value), rounded, value).to(F32)


def keep_finite(value: Value, format: Format) -> Value:
    """Whatever is beyond the format's largest number becomes that number; NaN stays."""
    return where(abs(value) > format.largest, intrinsic("copysign", format.largest, value), value)
