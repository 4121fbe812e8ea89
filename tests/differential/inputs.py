"""Operands for the differential checks: every pair of edge values, triples of the special ones, then seeded noise."""

import hashlib
from functools import cache
from itertools import product

import numpy as np

LANES = 4096
FORMATS = {"float": (8, 23), "double": (11, 52), "half": (5, 10), "bfloat16": (8, 7)}  # exponent and fraction bits
SPECIAL_COUNT = 8  # each list of edges begins with these many values, which are combined three at a time
INTEGER_EDGES = [
    *(0, 1, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000, 31, 32, 0x80007FFF),
    *(2, 3, 5, 7, 8, 15, 16, 24, 33, 63, 64, 65, 127, 128, 255, 256, 0x7FFF, 0x8000, 0xFFFF, 0x10000),
    *(0x7FFFFF, 0x800000, 0x1000001, 0x7F80FF01, 0x7FFF8000, 0x80808080, 0x80000001, 0xFFFF8000, 0xFFFFFF80),
    0xFFFFFFFE,
]
LONG_EDGES = [
    *(0, 1, 2**64 - 1, 2**63 - 1, 2**63, 2**32 - 1, 2**32, 2**64 - 2**32),
    *(2, 3, 7, 31, 32, 33, 63, 64, 65, 255, 2**24 + 1, 2**31 - 1, 2**31, 2**32 + 1, 2**53 - 1, 2**53 + 1, 2**54 + 2),
    *(2**62 + 2**38, 2**62 + 2**38 + 1, 2**63 + 1, 2**63 + 2**10, 2**63 + 2**39, 2**64 - 2**31, 2**64 - 2),
]


def noise(seed, count=LANES):
    """Random 64-bit words that no NumPy version can change."""
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), np.uint64).copy()


def float_edges(exponent_bits, fraction_bits):
    unit, sign = 1 << fraction_bits, 1 << (exponent_bits + fraction_bits)
    half, infinity = unit // 2, sign - unit
    one = infinity // 2 - half

    def power(n):
        return min(max(one + n * unit, 2), infinity - 2)

    return [
        *(0, sign, one, infinity, sign | infinity, infinity | half | 1, sign | infinity | half | 2, infinity | 5),
        *(1, sign | 1, half, unit - 1, sign | unit - 1, unit, sign | unit, unit + 1, infinity - 1, sign | infinity - 1),
        *(sign | one, one - 1, one + 1, power(-1), sign | power(-1), one | half, power(1) | half // 2, power(1)),
        *(sign | power(1) | half, power(7), power(8) - 1, power(15), power(16) - 1, power(31), sign | power(31)),
        *(power(32), power(63), sign | power(63) + 1, power(64), power(-fraction_bits - 1), power(-25), power(-127)),
    ]


def float_noise(seed, exponent_bits, fraction_bits):
    """Exponents spread narrowly, widely and over the whole range; short fractions make ties and cancellation."""
    bits, choice = noise(seed), noise(seed + " choice").view(np.int64) >> 1 & (2**62 - 1)
    bias = 2 ** (exponent_bits - 1) - 1
    spread = np.minimum(np.array([1, 3, 3, 8, 30, 70, 160, bias])[choice % 8], bias)
    exponent = bias - spread + (choice >> 8) % (2 * spread + 1)
    dropped = np.where(choice >> 3 & 3, 0, (choice >> 32) % fraction_bits).astype(np.uint64)
    fraction = (bits & (2**fraction_bits - 1)) >> dropped << dropped
    return bits >> 63 << (exponent_bits + fraction_bits) | exponent.astype(np.uint64) << fraction_bits | fraction


def integer_noise(seed, width):
    """Half of full width, half of every smaller magnitude and both signs."""
    choice = noise(seed + " choice")
    shift = np.where(choice & 1, choice >> 8 & (width - 1), 0).astype(np.int64) + 64 - width
    return (noise(seed).view(np.int64) >> shift).view(np.uint64) & (2**width - 1)


@cache
def operands(kind):
    """Three rows of 64-bit words. Narrower kinds fill a word with several values, each in another order."""
    if kind in FORMATS:
        width, edges = 1 + sum(FORMATS[kind]), float_edges(*FORMATS[kind])
    else:
        width, edges = (64, LONG_EDGES) if kind == "long" else (32, INTEGER_EDGES)
    pairs = product(enumerate(edges), repeat=2)
    rows = [(a, b, edges[(7 * i + 3 * j) % len(edges)]) for (i, a), (j, b) in pairs]
    rows += product(edges[:SPECIAL_COUNT], repeat=3)
    seeds = [f"{kind} {name}" for name in "abc"]
    values = np.array([float_noise(s, *FORMATS[kind]) if kind in FORMATS else integer_noise(s, width) for s in seeds])
    values[:, : len(rows)] = np.array(rows, np.uint64).T
    words = sum(np.roll(values, (part, 47 * part), (0, 1)) << part * width for part in range(64 // width))
    words.flags.writeable = False
    return words
