"""Launches of kernels/constants.cu."""

from inputs import SMS, launches_of, zeros

case = launches_of("constants.cu")
OUT = zeros(32 * SMS)
CASES = [
    *(case("indexed_operands", SMS, 32, [OUT, 2048, lines], f"{lines}") for lines in (4, 5)),
    *(case(f"direct_operands_{lines}", SMS, 32, [OUT, 1024 // lines]) for lines in (32, 36, 48)),
]
