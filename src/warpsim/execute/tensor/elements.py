"""The types of matrix elements, and how they are unpacked from 32-bit words."""

from __future__ import annotations

from enum import Enum

from warpsim.execute.ir.lanes import maximum
from warpsim.execute.ir.values import F16, F32, S16, S32, U16, Value, where

_NO_EXPONENT = -1000  # of zero: so low that no product with it is the largest
TAME_EXPONENT = 32  # products of numbers within this range, and their alignment, are exact in FP32


class Element(Enum):
    """Width, kind and exponent bits, under the names that modifiers use."""

    F16 = 16, "f", 5
    BF16 = 16, "f", 8
    TF32 = 32, "f", 8
    E4M3 = 8, "f", 4
    E5M2 = 8, "f", 5
    S8 = 8, "s", 0
    U8 = 8, "u", 0
    S4 = 4, "s", 0
    U4 = 4, "u", 0
    B1 = 1, "u", 0

    def __init__(self, bits: int, kind: str, exponent_bits: int) -> None:
        self.bits, self.kind, self.exponent_bits = bits, kind, exponent_bits

    def __repr__(self) -> str:
        return self.name


def unpack(words: Value, element: Element) -> list[Value]:
    """Each word's first element as FP32, then each word's second, and so on."""
    return [_value(words << shift, element) for shift in range(32 - element.bits, -1, -element.bits)]


def _value(word: Value, element: Element) -> Value:
    """Of the element in the word's highest bits."""
    if element.kind != "f":
        return ((word.view(S32) if element.kind == "s" else word) >> 32 - element.bits).view(S32).to(F32)
    if element.exponent_bits == 8:
        return (word & (0xFFFFE000 if element is Element.TF32 else 0xFFFF0000)).view(F32)
    code = word >> 16 if element.bits == 16 else word >> 16 & 0xFF00
    if element is not Element.E4M3:
        return code.to(U16).view(F16).to(F32)
    value = (code & 0x8000 | code >> 1 & 0x3F80).to(U16).view(F16).to(F32) * 256.0
    return where(code & 0x7F00 == 0x7F00, float("nan"), value)


def exponents(words: Value, element: Element) -> tuple[list[Value], Value]:
    """The exponents of floats, two 16-bit ones for each word, and which of those elements are extreme.

    A denormal has the least normal exponent. Extreme means infinite, NaN, or too far from 1 for FP32 products.
    """
    if element is Element.TF32:  # the exponent's half, marked if the rest of the fraction is all that is there
        halves = [(words >> 16 | where(words & 0xE000 != 0, 1, 0)).view(U16)]
    else:
        halves = [words.view(U16)] if element.bits == 16 else [words.view(U16) << 8, words.view(U16) & 0xFF00]
    bias, fraction_bits = (1 << element.exponent_bits - 1) - 1, 15 - element.exponent_bits
    found, extremes = [], []
    for magnitude in (half & 0x7FFF for half in halves):
        exponent = maximum((magnitude >> fraction_bits).view(S16), 1) - bias
        found.append(where(magnitude == 0, _NO_EXPONENT, exponent))
        if element.exponent_bits == 8:
            extremes.append((magnitude != 0) & (abs(exponent) > TAME_EXPONENT))
        else:
            extremes.append(magnitude == 0x7F00 if element is Element.E4M3 else exponent > bias)
    return found, extremes[0] | extremes[-1]
