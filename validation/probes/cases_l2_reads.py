"""Launches of kernels/l2_reads.cu."""

from corpus import Case
from inputs import SMS, K, M, launches_of, zeros

case = launches_of("l2_reads.cu")


def shared(sectors: int, sharers: int, spread: int = 0) -> Case:
    variant = f"{sectors}_sectors_by_{sharers}{'_spread' * spread}"
    arguments = [zeros(SMS * K), zeros(5 * M), 16 * sectors, sectors, sharers, spread]
    return case("shared_reads", 4 * SMS, 256, arguments, variant)


CASES = [
    *(shared(4, sharers) for sharers in (1, 2, 8)),
    shared(4, 24, spread=1),
    *(shared(1, sharers) for sharers in (1, 8)),
    *(case("chase_sectors", 1, sectors, [zeros(4), zeros(2 * K), 1024], f"{sectors}") for sectors in (1, 4)),
]
