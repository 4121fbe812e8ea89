"""Launches of kernels/small_launches.cu."""

from inputs import K, integers, launches_of, uniform, zeros

case = launches_of("small_launches.cu")
CASES = [
    case("small_dense_layer", 4, 64, [uniform((256, 512)), uniform(512), zeros(256), 512]),
    *(case("small_maximum", 1, 1024, [uniform(n), zeros(1), n], str(n)) for n in (4 * K, 256 * K)),
    case("small_serial_sum", 1, 1, [integers(2 * K, 100), 2 * K]),
]
