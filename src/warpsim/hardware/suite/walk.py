"""Launches of the kernels whose warps take consecutive pieces of memory."""

from __future__ import annotations

import math
from dataclasses import dataclass

from warpsim.hardware.benchmark import KB, LINE, Benchmark, Run

_NEVER_AGAIN = 1 << 30


@dataclass(frozen=True)
class Walk:
    """A kernel's name ends in the bytes of one lane's access, and the accesses that a warp has in flight."""

    blocks: int
    warps: int = 32
    span: int | None = None  # they start again within so many bytes; with 0 all stay on one piece
    stride: int | None = None  # from lane to lane, if not the width of an access
    lanes: int = 32
    sharers: int = 1  # blocks that take the same pieces
    in_place: bool = False  # of a copy

    def benchmark(self, name: str, kernel: str, warm_up: float, measured: float) -> Benchmark:
        """Both amounts are bytes walked over."""
        shorter = self.run(kernel, warm_up)
        longer = self.run(kernel, (self.pieces(shorter) * self._step(kernel)) + measured)
        return Benchmark(name, "warp's access", shorter, longer, self.pieces(longer) - self.pieces(shorter))

    def run(self, kernel: str, walked: float) -> Run:
        width, in_flight = _shape(kernel)
        step = self._step(kernel)
        rounds = max(1, math.ceil(walked / (self.blocks * self.warps * in_flight * step)))
        leap = self.blocks // self.sharers * self.warps * step
        period = _NEVER_AGAIN if self.span is None else 1 << max(1, self.span // leap).bit_length() - 1
        size = min(period, rounds * in_flight) * leap
        destination = size if kernel.startswith("copy") and not self.in_place else 0
        counts = (rounds, period, 0 if self.span == 0 else step, self.stride or width, self.lanes, self.sharers)
        return Run("memory", kernel, self.blocks, 32 * self.warps, (*counts, destination), size + destination + KB)

    def pieces(self, run: Run) -> int:
        return self.blocks * self.warps * _shape(run.kernel)[1] * run.counts[0]

    def _step(self, kernel: str) -> int:
        return max(LINE, self.lanes * (self.stride or _shape(kernel)[0]))


def _shape(kernel: str) -> tuple[int, int]:
    width, in_flight = kernel.rpartition("_")[2].split("x")
    return int(width), int(in_flight)
