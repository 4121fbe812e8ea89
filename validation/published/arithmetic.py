"""mixbench and clpeak, on cards that no current compiler targets."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from points import Point, kernels, nearest, numbers, rows

import warpsim

TYPES = {"float": np.float32, "double": np.float64, "int": np.int32}  # in the order of mixbench's columns


def _card(like: str, sm_count: int, clock_mhz: float, dram_gb_per_s: float) -> warpsim.Machine:
    return warpsim.gpu(like, overrides={"sm_count": sm_count, "clock_mhz": clock_mhz, "dram_gb_per_s": dram_gb_per_s})


# GeForce cards from the GTX 660 on ran above their printed clocks. Theirs are worked out from the FP64 rate in each
# file, so FP64 is no test on those cards and is left out.
GTX_480, GTX_660 = _card("gtx480", 15, 1550, 182.4), _card("gtx680", 5, 1120, 144.2)
MIXBENCH = {
    "GTX-480": GTX_480,
    "GTX-660": GTX_660,
    "Tesla-K20c": _card("k40", 13, 705, 208),
    "GTX-960": _card("gtx980", 8, 1402, 112.2),
    "GTX-1060": _card("gtx1080", 10, 1843, 192.2),
}
CLPEAK = {
    "GTX_480": GTX_480,
    "GT_630": warpsim.gpu("gt520", overrides={"sm_count": 2}),  # its memory is unknown
    "GTX_660": GTX_660,
    "K40c": warpsim.gpu("k40"),
    "GTX_980": _card("gtx980", 16, 1269, 224.4),
    "GTX_1080": _card("gtx1080", 20, 1899, 320.3),
}
_PRINTED_CLOCK_HOLDS = {"GTX-480", "Tesla-K20c", "GTX_480", "GT_630", "K40c"}
_ELEMENTS = 1 << 22  # an eighth of theirs, and still far beyond these cards' caches


def mixbench(folder: Path) -> Iterator[Point]:
    """Giga-operations a second."""
    for card, machine in MIXBENCH.items():
        table = rows(next((folder / "mixbench").glob(f"ro_{card}*")))
        for column, kind in enumerate(TYPES):
            if kind != "double" or card in _PRINTED_CLOCK_HOLDS:
                for row in (nearest(table, 0, steps) for steps in (0, 32, 256)):
                    steps = int(row[0])
                    yield Point(
                        card, f"{kind} x {steps}", row[3 + 4 * column], partial(_intensity, machine, kind, steps)
                    )


def clpeak(folder: Path) -> Iterator[Point]:
    """Giga-operations a second, or GB/s."""
    for card, machine in CLPEAK.items():
        lines = next((folder / "clpeak").glob(f"*{card}.log")).read_text().splitlines()
        figures = [(line.split()[0], numbers(line)[-1]) for line in lines if " : " in line and numbers(line)]
        rates = dict(figures)  # the bandwidth rows come first, under the same names
        if card != "GT_630":
            yield Point(card, "bandwidth", dict(reversed(figures))["float"], partial(_bandwidth, machine))
        for kind, chains in (("float", 1), ("float", 2), ("float", 4), ("double", 1), ("int", 1), ("int", 4)):
            if kind != "double" or card in _PRINTED_CLOCK_HOLDS:
                name = f"{kind}{chains}".removesuffix("1")
                yield Point(card, name, rates[name], partial(_peak, machine, kind, chains))


def _intensity(machine: warpsim.Machine, kind: str, steps: int) -> float:
    args = [np.zeros(_ELEMENTS, TYPES[kind]), 0]
    report = kernels()[f"intensity<{kind}, {steps}>"].profile(_ELEMENTS // 8192, 256, args, gpu=machine)
    return _ELEMENTS * (2 * steps + 1) / report.time_us / 1000


def _peak(machine: warpsim.Machine, kind: str, chains: int) -> float:
    out = np.zeros(512 * machine.sm_count * 256, TYPES[kind])
    report = kernels()[f"peak<{kind}, {chains}>"].profile(out.size // 256, 256, [out, 1], gpu=machine)
    return out.size * 2 * 2048 / report.time_us / 1000


def _bandwidth(machine: warpsim.Machine) -> float:
    data, out = np.zeros(_ELEMENTS, np.float32), np.zeros(_ELEMENTS // 16, np.float32)
    return data.nbytes / kernels()["sum_of_16"].profile(out.size // 256, 256, [data, out], gpu=machine).time_us / 1000
