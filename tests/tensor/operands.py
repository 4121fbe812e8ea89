"""Matrix elements for the recorded cases: a tile for each of several kinds of trouble, packed into 32-bit words."""

import numpy as np

from ..differential.inputs import noise

FLOATS = {  # exponent and fraction bits
    "f64": (11, 52),
    "f32": (8, 23),
    "tf32": (8, 23),
    "f16": (5, 10),
    "bf16": (8, 7),
    "e4m3": (4, 3),
    "e5m2": (5, 2),
}
INTEGER_BITS = {"s32": 32, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}
KINDS = ("ordinary", "positive", "spread", "sparse", "ties", "tiny", "denormal", "huge", "any", "special", "zero")
WELL_SCALED = 5  # the first kinds neither overflow nor underflow


def bits_of(element):
    return 1 + sum(FLOATS[element]) if element in FLOATS else INTEGER_BITS[element]


def float_tile(seed, element, kind, count):
    exponent_bits, fraction_bits = FLOATS[element]
    bias, top = 2 ** (exponent_bits - 1) - 1, 2**exponent_bits - 1
    word, choice = noise(seed, count), noise(seed + " choice", count) >> 1
    lowest, highest = {
        "spread": (bias - 6, bias + 4),
        "tiny": (bias // 2 - 3, bias // 2 + 1) if "sum" not in seed else (0, 1),
        "denormal": (0, 1) if "left" not in seed else (bias - 3, bias + 3),
        "huge": (bias + bias // 2 - 1, bias + bias // 2 + 1) if "sum" not in seed else (top - 3, top - 1),
        "any": (0, top - 1),
    }.get(kind, (bias - 2, bias))
    sign = word >> 63 if kind != "positive" else 0
    exponent, fraction = lowest + choice % (highest - lowest + 1), word % 2**fraction_bits
    if kind == "ties":
        fraction &= 1 | 1 << fraction_bits - 1
    if kind in ("sparse", "zero"):
        kept = (choice >> 16) % (4 if kind == "sparse" else 16) == 0
        exponent, fraction = exponent * kept, fraction * kept
    if kind == "special":
        rare = (choice >> 16) % 128
        exponent = np.where(rare < 3, top, exponent * (rare > 12))
        fraction = np.where(rare == 0, 2**fraction_bits - 1, np.where(rare == 1, 1, fraction * (rare > 12)))
    return (sign << exponent_bits | exponent) << fraction_bits | fraction


def tile(seed, element, kind, words):
    """`seed` holds "left", "right" or "sum": some kinds scale the three operands differently."""
    if element in FLOATS:
        bits = bits_of(element)
        return float_tile(f"{seed} {kind}", element, kind, 32 * words // bits).astype(f"u{bits // 8}").view(np.uint32)
    values = noise(f"{seed} {kind}", words).astype(np.uint32)
    if element == "s32" and kind == "huge":
        return values % 512 + (2**31 - 256)  # at both ends of the range, where a sum saturates
    return values


def tiles(seed, element, words):
    return np.concatenate([tile(seed, element, kind, words) for kind in KINDS])


def decode(words, element):
    return words.view({"f16": np.float16, "f32": np.float32, "f64": np.float64}.get(element, np.int32))
