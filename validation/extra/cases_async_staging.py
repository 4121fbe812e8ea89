"""Launches of kernels/async_staging.cu."""

from inputs import SMS, K, M, launches_of, uniform, zeros

case = launches_of("async_staging.cu")
CASES = [
    case("staged_filter", K, 256, [uniform(8 * M + 16), uniform(16), zeros(8 * M), 8], tier="tensor"),
    case("staged_squares", 2 * SMS, 256, [uniform(2 * SMS * K * 100), zeros(2 * SMS * 256), 100], tier="tensor"),
    case("staged_codebook", 512, 128, [uniform(M), uniform(16 * K), zeros(64 * K), K], tier="hopper"),
]
