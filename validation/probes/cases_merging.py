"""Launches of kernels/merging.cu."""

from inputs import SMS, K, M, launches_of, zeros

case = launches_of("merging.cu")
CASES = [
    *(case(f"halves_{gap}_apart", SMS, 16, [zeros(M // 2)]) for gap in (8, 12, 16, 20, 24, 28, 32, 40)),
    *(case("line_for_each_lane", SMS, lanes, [zeros(2 * M), 8], f"{lanes}") for lanes in (28, 29, 30, 32)),
    *(
        case("structs_of_8", SMS, 32 * warps, [zeros(3 * M), rounds, rest], f"{warps}_warps")
        for warps, rounds, rest in [(1, 16, 100), (4, 16, 100), (32, 2, 0)]
    ),
    *(case("across_warps", SMS, 32 * warps, [zeros(3 * M), 64, 20], f"{warps}") for warps in (2, 8)),
    *(case("load_pairs", SMS, 512, [zeros(128 * K), zeros(3 * M), 8, gap], f"gap_{gap}") for gap in (0, 1)),
]
