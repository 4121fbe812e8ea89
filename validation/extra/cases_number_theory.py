"""Launches of kernels/number_theory.cu."""

import numpy as np
from inputs import K, M, bits, launches_of, zeros

PRIMES = np.array([n for n in range(2, 6000) if all(n % d for d in range(2, min(n, 78)))], np.int32)
case = launches_of("number_theory.cu")
CASES = [
    case("big_multiply", K, 128, [bits(4 * M), bits(4 * M), zeros(8 * M, np.uint32), 128 * K]),
    case("fermat_test", K, 256, [bits(256 * K), zeros(256 * K, np.uint32)]),
    case("collatz_lengths", 2 * K, 256, [zeros(512 * K, np.int32), 10**9]),
    case("segmented_sieve", 900, 256, [lambda rng: PRIMES.copy(), len(PRIMES), zeros(900, np.int32), M]),
]
