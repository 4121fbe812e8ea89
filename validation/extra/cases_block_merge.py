"""Launches of kernels/block_merge.cu."""

from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("block_merge.cu")
CASES = [
    case("merge_tile_keys", K, 256, [uniform(2816 * K), zeros(2816 * K)]),
    case("merge_by_depth", 600, 128, [integers(600 * 512, 200_000), uniform(200_000)]),
    case("merge_short_lists", 3 * K, 128, [integers((48 * K, 56), M), uniform((48 * K, 56)), integers(48 * K, 56)]),
]
