"""Launches of kernels/recurrent.cu."""

from inputs import K, M, integers, launches_of, uniform, zeros

case = launches_of("recurrent.cu")
CASES = [
    case(
        "lstm_cell",
        (4, 512),
        256,
        [uniform(2 * M, -3, 3), uniform(4 * K), uniform(512 * K), zeros(512 * K), K],
        tolerance=1e-4,
    ),
    case(
        "rnn_persistent",
        256,
        128,
        [uniform(16 * K, -0.1, 0.1), uniform((100, 256, 128)), zeros((100, 256, 128)), 100],
        tolerance=1e-4,
    ),
    case(
        "ctc_forward",
        64,
        160,
        [uniform((64, 200, 32), -5, -1), integers((64, 80), 31), zeros((64, 200, 160)), 200],
        tolerance=1e-4,
    ),
]
