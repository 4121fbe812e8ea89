"""Launches of kernels/l1_path.cu."""

from inputs import SMS, K, M, launches_of, zeros

case = launches_of("l1_path.cu")
OUT, TABLE = zeros(SMS * 2 * K), zeros(M)
CASES = [
    *(case("queued_hits", SMS, 32 * warps, [OUT, TABLE, 64], f"{warps}_warps") for warps in (16, 20, 32)),
    *(case("tag_pitch", SMS, 512, [OUT, TABLE, 32, lines], f"{lines}") for lines in (1, 3, 7, 9, 12, 31, 33, 48)),
    *(case("gather_and_shuffle", 8 * SMS, 256, [OUT, TABLE, M, 8, count], f"{count}") for count in (0, 16, 64)),
]
