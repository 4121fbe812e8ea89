"""Launches of kernels/convolution.cu."""

from inputs import M, launches_of, uniform, zeros

case = launches_of("convolution.cu")
CASES = [
    case("conv_direct", (64, 256), (32, 8), [uniform((2050, 2050)), uniform(9), zeros(4 * M), 2048, 3], "3"),
    case("conv_direct", (64, 64), (16, 16), [uniform((1032, 1032)), uniform(81), zeros(M), 1024, 9], "9"),
    case("conv_tiled", (64, 192), (32, 8), [uniform((1542, 2054)), uniform(49), zeros(3 * M), 2048]),
    case("conv_channels", (4, 16, 8), (32, 8), [uniform((32, 130, 130)), uniform((64, 32, 9)), zeros(M), 128, 32]),
    case("max_pool", (64, 256), (32, 8), [uniform(16 * M), zeros(4 * M), 2048]),
]
