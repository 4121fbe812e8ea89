"""What `run` and `profile` return. The fields are also the JSON's."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, structs

from warpsim.analysis.diagnosis.findings import InstructionCost, Line, Verdict
from warpsim.errors import UsageError
from warpsim.files import read_input, write_output
from warpsim.machines.occupancy import Occupancy
from warpsim.report import documents, text

if TYPE_CHECKING:
    from warpsim.analysis.diagnosis.diagnosis import Diagnosis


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


class Bottleneck(Verdict, frozen=True, kw_only=True):
    """The limit to remove first, and the time without it."""

    def __str__(self) -> str:
        return text.verdict_sentence(self)


class _Findings(Struct):
    """The parts of a report that are worked out when they are first read."""

    bottleneck: Bottleneck
    lines: tuple[Line, ...]
    instructions: tuple[InstructionCost, ...]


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

    @cached_property
    def bottleneck(self) -> Bottleneck:
        """Reading it first takes a few more simulations."""
        return Bottleneck(**structs.asdict(require_diagnosis(self).verdict()))

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        return require_diagnosis(self).lines()

    @cached_property
    def instructions(self) -> tuple[InstructionCost, ...]:
        return require_diagnosis(self).instructions()

    def __str__(self) -> str:
        return text.report_text(self)

    def to_json(self) -> str:
        return documents.to_json("report", json_fields(self))

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        from warpsim.report.html.page import page  # loads Jinja

        return page(self, _diagnosis_of(self))

    def _repr_html_(self) -> str:
        from warpsim.report.html.page import framed

        return framed(self.to_html())

    def save(self, path: str | os.PathLike[str]) -> None:
        write_output(Path(path), f"{self.to_json()}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Report:
        data = read_input(Path(path))
        report = documents.from_json("report", data, cls, str(path))
        vars(report).update(structs.asdict(documents.from_json("report", data, _Findings, str(path))))
        return report

    def __reduce__(self) -> tuple[Callable[..., Report], tuple[object, ...], dict[str, object]]:
        """A pickle holds what a saved report does."""
        return _from_fields, (structs.asdict(self),), _findings_of(self)

    def __copy__(self) -> Report:
        copy = structs.replace(self)
        vars(copy).update(vars(self))
        return copy


def json_fields(report: Report) -> dict[str, object]:
    line_counts = "exact" if report.simulated_share >= 1 else "sampled"
    return {**structs.asdict(report), "line_counts": line_counts, **_findings_of(report)}


def _findings_of(report: Report) -> dict[str, object]:
    return {name: getattr(report, name) for name in _Findings.__struct_fields__}


def diagnosed(report: Report, diagnosis: Diagnosis) -> Report:
    vars(report)["_source"] = diagnosis
    return report


def _diagnosis_of(report: Report) -> Diagnosis | None:
    """A report that was loaded has none."""
    return vars(report).get("_source")


def require_diagnosis(report: Report) -> Diagnosis:
    if (diagnosis := _diagnosis_of(report)) is None:
        raise UsageError("this report no longer has its simulation: profile the kernel again")
    return diagnosis


def _from_fields(fields: dict[str, Any]) -> Report:
    return Report(**fields)
