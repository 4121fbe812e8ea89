"""Launches of kernels/attention.cu."""

from inputs import K, M, launches_of, uniform, zeros

case = launches_of("attention.cu")
CASES = [
    case("attention_online", (2, 128), 128, [*[uniform(M)] * 3, zeros(M), 256], tolerance=1e-4),
    case(
        "attention_decode", 256, 128, [uniform(32 * K), uniform(8 * M), uniform(8 * M), zeros(32 * K)], tolerance=1e-4
    ),
    case("attention_rotary", 16 * K, 256, [uniform(8 * M)], tolerance=5e-3),
]
