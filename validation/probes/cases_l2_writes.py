"""Launches of kernels/l2_writes.cu."""

from inputs import SMS, K, M, filled, launches_of, zeros

case = launches_of("l2_writes.cu")
TABLES = [(256, 1), (K, 2), (4 * K, 4), (16 * K, 8), (256 * K, 16), (4 * M, 16)]  # bytes, and blocks for each SM

CASES = [
    *(case("random_stores", 8 * SMS, 256, [zeros(mb * M // 4), mb * M // 4, 1, 2], f"{mb}_mb") for mb in (1, 8, 16)),
    case("random_stores", 8 * SMS, 256, [zeros(4 * M), 4 * M, 8, 16], "16_mb_whole_sectors"),
    *(case("fill", mb * M // (16 * 256), 256, [zeros(mb * M // 4)], f"{mb}_mb") for mb in (16, 32, 64)),
    *(case("over_the_link", 4 * SMS, 256, [zeros(3 * M), filled(17 * M, 1), 32, n], f"{n}") for n in (1, 2)),
    *(
        case("random_adds", each * SMS, 256, [filled(size // 4, 0), size // 4], f"{size}_bytes")
        for size, each in TABLES
    ),
]
