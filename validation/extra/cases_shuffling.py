"""Launches of kernels/shuffling.cu."""

from inputs import K, M, bits, launches_of, uniform, zeros

case = launches_of("shuffling.cu")
CASES = [
    case("bit_reversal", 8 * K, 256, [uniform(4 * M), zeros(4 * M), 21]),
    case("morton_order", 32 * K, 512, [uniform(16 * M), zeros(16 * M), 4 * K]),
    case("reverse_in_place", 1954, 256, [bits(1_000_003), 1_000_003]),
]
