"""Measure the special function unit of a real H100, and derive the simulator's coefficients from it.

python -m tests.differential.special_functions build FOLDER   # anywhere: compile the probe
python -m tests.differential.special_functions run FOLDER     # on the card: sweeps and checksums go to FOLDER
python -m tests.differential.special_functions fit FOLDER     # anywhere: rewrite coefficients and checksums
python -m tests.differential.special_functions verify         # anywhere: all 2^32 inputs of each function
"""

import json
import struct
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from .card import Card

CHECKSUMS = Path(__file__).with_name("special_functions.npy")  # for each function, sign and exponent
BINADE = 1 << 23
BLOCK = 256
FUNCTIONS = {
    "RCP": "rcp.approx.ftz.f32 %0, %1",
    "RSQ": "rsqrt.approx.ftz.f32 %0, %1",
    "SQRT": "sqrt.approx.ftz.f32 %0, %1",
    "EX2": "ex2.approx.ftz.f32 %0, %1",
    "LG2": "lg2.approx.ftz.f32 %0, %1",
    "SIN": "sin.approx.ftz.f32 %0, %1",
    "COS": "cos.approx.ftz.f32 %0, %1",
    "TANH": "tanh.approx.f32 %0, %1",
    "RCP64H": "mov.b64 wide, {0, %1}; rcp.approx.ftz.f64 wide, wide; mov.b64 {_, %0}, wide",
    "RSQ64H": "mov.b64 wide, {0, %1}; rsqrt.approx.ftz.f64 wide, wide; mov.b64 {_, %0}, wide",
}
PROBE = r"""
extern "C" __global__ void sweep_NAME(unsigned first, unsigned* results) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    asm("{ .reg .b64 wide; LINE; }" : "=r"(results[i]) : "r"(first + i));
}
extern "C" __global__ void checksum_NAME(unsigned first, unsigned long long* sums) {
    unsigned long long sum = 0;
    #pragma unroll 1
    for (unsigned n = 0; n < 256; n++) {
        unsigned x = first + (blockIdx.x << 16 | n << 8 | threadIdx.x), y;
        asm("{ .reg .b64 wide; LINE; }" : "=r"(y) : "r"(x));
        sum += (unsigned long long)y * (2 * x + 1);
    }
    atomicAdd(sums + blockIdx.x / 128, sum);
}
"""
SWEPT_EXPONENTS = {
    "RCP": [0],
    "RSQ": [0, 1],
    "SQRT": [0, 1],
    "EX2": [0],
    "LG2": [0],
    "SIN": [-2],
    "TANH": range(-8, 3),
}
OFFSETS = np.arange(1 << 17)
SQUARES = sum(np.where(OFFSETS >> bit & 1, OFFSETS >> 18 - bit, 0) for bit in range(17)) >> 1


def build(folder):
    """The compiler scales a sine's argument by 1 / 2 pi. With 1 in its place, any argument reaches the unit."""
    from warpsim.toolchain.compiler import compile_cubin

    cubin = compile_cubin("".join(PROBE.replace("NAME", n).replace("LINE", line) for n, line in FUNCTIONS.items()), 90)
    probe = folder / "probe.cubin"
    probe.write_bytes(cubin.replace(struct.pack("<f", 1 / (2 * np.pi)), struct.pack("<f", 1)))
    return probe


def checksums(launch, function, binades):
    sums = np.zeros(len(binades), np.uint64)
    launch(f"checksum_{function}", 128 * len(binades), BLOCK, [np.uint32(binades[0] * BINADE), sums])
    return sums


def run(folder):
    launch = Card((folder / "probe.cubin").read_bytes()).run
    np.save(folder / CHECKSUMS.name, [checksums(launch, function, range(512)) for function in FUNCTIONS])
    for function, exponents in SWEPT_EXPONENTS.items():
        results = np.zeros(len(exponents) * BINADE, np.uint32)
        launch(f"sweep_{function}", len(results) // BLOCK, BLOCK, [np.uint32((127 + exponents[0]) * BINADE), results])
        np.save(folder / function, results.view(np.float32))


def fit_segment(results, unit, last_place):
    """Integers that give every one of a segment's results once truncated: least squares, then a search around it."""
    step, known = len(OFFSETS) // len(results), ~np.isnan(results)
    offsets, squares, results = OFFSETS[::step][known], SQUARES[::step][known], results[known]
    low = results.astype(float) / unit
    high = low + np.maximum(np.spacing(results), last_place).astype(float) / unit
    terms = np.stack([np.ones(len(low)), offsets, squares], 1) / (high - low)[:, None]
    _, *estimates = np.linalg.lstsq(terms, ((low + high) / 2 - low[0]) / (high - low))[0]
    for grain, *errors in product((8, 4, 2, 1), (0, -1, 1), sorted(range(-4, 5), key=abs)):
        linear, quadratic = ((round(c / grain) + error) * grain for c, error in zip(estimates, errors, strict=True))
        rest = linear * offsets + quadratic * squares
        if (constant := (low - rest).max()) < (high - rest).min():
            return [int(constant), linear, quadratic]
    raise ValueError("no quadratic gives this segment's results")


def fit(folder):
    from warpsim.execute.arithmetic.interpolation import COEFFICIENTS, UNIT
    from warpsim.execute.instructions.special import LOGARITHM_LAST_PLACE, TANH_SEGMENT_BITS

    swept = {function: np.load(folder / f"{function}.npy") for function in SWEPT_EXPONENTS}
    for function in ("RCP", "RSQ", "SQRT", "LG2"):
        swept[function][0] = np.nan  # the result for 1 is exact, and not interpolated
    swept["EX2"] /= 2
    swept["SIN"] = swept["SIN"][::-1]
    binades = zip(swept["TANH"].reshape(-1, BINADE), TANH_SEGMENT_BITS, strict=True)
    swept["TANH"] = np.concatenate([binade[:: 64 >> bits] for binade, bits in binades])
    tables = {}
    for function, results in swept.items():
        segments = results.reshape(-1, len(OFFSETS) // (2 if function == "RCP" else 1))
        tables[function] = [fit_segment(s, UNIT, LOGARITHM_LAST_PLACE if function == "LG2" else UNIT) for s in segments]
    COEFFICIENTS.write_text(json.dumps({"version": 1, "segments": tables}).replace("]], ", "]],\n") + "\n")
    np.save(CHECKSUMS, np.load(folder / CHECKSUMS.name))


def simulator(folder):
    import warpsim

    module = warpsim.load(build(folder))
    return lambda kernel, grid, block, arguments: module[kernel].run(grid, block, arguments, gpu="h100")


def verify():
    with tempfile.TemporaryDirectory() as folder:
        launch = simulator(Path(folder))
    for function, recorded in zip(FUNCTIONS, np.load(CHECKSUMS), strict=True):
        wrong = np.flatnonzero(checksums(launch, function, range(512)) != recorded)
        print(f"{function}: {len(wrong)} of 512 binades differ", *wrong, flush=True)


if __name__ == "__main__":
    {"build": build, "run": run, "fit": fit, "verify": verify}[sys.argv[1]](*map(Path, sys.argv[2:]))
