"""Launches of kernels/pipe_mixes.cu."""

from inputs import SMS, launches_of, zeros

case = launches_of("pipe_mixes.cu")
OUT = zeros(SMS * 1024)
SINES = ("alone", "among_4", "among_6", "among_8", "coupled_to_6")
CASES = [
    *(case(f"sines_{mix}", 3 * SMS, 256, [OUT, 64], tolerance=1e-3) for mix in SINES),
    *(case(f"wide_among_{others}", SMS, 512, [OUT, 64]) for others in ("multiply_adds", "shifts")),
]
