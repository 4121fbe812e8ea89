"""Launches of kernels/embedding.cu."""

from inputs import K, M, integers, launches_of, skewed, uniform, zeros

case = launches_of("embedding.cu")
CASES = [
    case("embedding_lookup", 16 * K, 128, [uniform((32 * K, 512)), skewed(16 * K, 32 * K), zeros(8 * M)]),
    case("embedding_bag", 16 * K, 64, [uniform((256 * K, 64)), integers((16 * K, 20), 256 * K), zeros(M), 20]),
    case(
        "embedding_backward",
        16 * K,
        256,
        [zeros((16 * K, 256)), skewed(16 * K, 16 * K), uniform(4 * M)],
        tolerance=1e-4,
    ),
]
