"""The durations of the microbenchmarks on one card: all that calibration needs, in a form that can be kept."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from warpsim.errors import UsageError
from warpsim.files import read_input, write_output
from warpsim.hardware import suite
from warpsim.hardware.benchmark import Benchmark, Card, Run
from warpsim.machines.units import Rate
from warpsim.report.documents import from_json, to_json

TimerName = Literal["ncu", "events"]
_KIND = "calibration recording"


class Recording(Struct, frozen=True):
    card: Card
    timer: TimerName
    compiler: str
    durations: dict[str, Rate]  # in microseconds, by launch

    @staticmethod
    def load(path: Path) -> Recording:
        return from_json(_KIND, read_input(path), Recording, str(path))

    def save(self, path: Path) -> None:
        write_output(path, f"{to_json(_KIND, self)}\n".encode())

    def benchmarks(self) -> dict[str, Benchmark]:
        """Those that its timer can measure."""
        return {name: each for name, each in suite.benchmarks(self.card).items() if each.shorter or self.timer == "ncu"}

    def durations_us(self, runs: Sequence[Run]) -> list[float]:
        try:
            return [self.durations[str(run)] for run in runs]
        except KeyError as error:
            raise UsageError(f"the recording lacks {error.args[0]}; record the card again with this warpsim") from None

    def figures(self) -> dict[str, float]:
        """The cycles that a unit of each benchmark's work took; for a clock, its MHz."""
        benchmarks = self.benchmarks()
        times = {name: benchmark.time_us(self) for name, benchmark in benchmarks.items()}
        for name in (name for name, time in times.items() if time <= 0):
            raise UsageError(f"more work took no longer in {name}: was something else using the GPU?")
        return {
            name: times[name] / times[benchmark.clock] if benchmark.clock else 1 / times[name]
            for name, benchmark in benchmarks.items()
        }
