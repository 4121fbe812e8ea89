"""Launches of kernels/tiles.cu."""

from inputs import K, M, integers, launches_of

case = launches_of("tiles.cu")
KINDS = ["shuffle", "sync", "reduce", "scan", "vote", "match", "some", "loop", "halves", "coalesced"]

CASES = [case(f"tiles_{kind}", 4 * K, 256, [integers(M, 100)]) for kind in KINDS]
