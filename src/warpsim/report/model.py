"""What `run` and `profile` return. The fields are also the JSON's."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from warpsim.files import read_input, write_output
from warpsim.machines.occupancy import Occupancy
from warpsim.report import documents, text


class Setup(Struct, frozen=True, kw_only=True):
    """What was launched, and on what."""

    kernel: str
    gpu: str
    fidelity: str
    sm_count: int
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    registers: int
    static_shared_bytes: int
    dynamic_shared_bytes: int
    stack_bytes: int
    architecture: str
    compiler: str


class Result(Struct, frozen=True, kw_only=True):
    """What a launch executed. The counts are exact."""

    setup: Setup
    check: bool
    metrics: dict[str, int]

    def __str__(self) -> str:
        return text.result_text(self)


class Report(Struct, kw_only=True, dict=True):
    """How long a launch takes, and why."""

    time_us: float
    cycles: float
    error_range_us: tuple[float, float] | None  # None where nothing has measured the error
    executed_share: float  # of the launch's warp instructions
    simulated_share: float  # cycle by cycle
    setup: Setup
    check: bool
    exact: bool
    caches: Literal["cold", "warm"]
    occupancy: Occupancy
    utilisation: dict[str, float]  # each resource's busy share of the time
    stalls: dict[str, float]  # each reason's share of the resident warps' cycles
    metrics: dict[str, int | float]
    provenance: dict[str, Literal["exact", "sampled", "modelled"]]  # of each metric
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return text.report_text(self)

    def to_json(self) -> str:
        return documents.to_json("report", self)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_output(Path(path), f"{self.to_json()}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Report:
        return documents.from_json("report", read_input(Path(path)), cls, str(path))
