"""Launches of the Triton compiler's output for a row softmax; see triton_kernels.py."""

from inputs import TRITON_SCRATCH, K, launches_of, uniform, zeros

case = launches_of("triton_softmax.ptx")
CASES = [
    case(
        "triton_softmax",
        rows,
        128,
        [uniform((rows, cols), -2, 2), zeros((rows, cols)), cols, *TRITON_SCRATCH],
        str(cols),
        shared_bytes=16,
        tolerance=1e-4,
    )
    for rows, cols in [(8 * K, 1024), (K, 784)]
]
