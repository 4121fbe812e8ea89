"""Launches of kernels/waiting.cu."""

from inputs import SMS, K, launches_of, zeros

case = launches_of("waiting.cu")
OUT = zeros(SMS * 2 * K)
CASES = [
    case("store_and_fence", SMS, 32, [OUT, 32], "1_warp"),
    case("store_and_fence", 8 * SMS, 256, [OUT, 16], "64_warps"),
    *(case(f"barrier_{kind}", SMS, 32, [OUT, 128], "1_warp") for kind in ("plain", "or")),
    *(case(f"barrier_{kind}", 8 * SMS, 256, [OUT, 128], "64_warps") for kind in ("plain", "or", "count")),
]
