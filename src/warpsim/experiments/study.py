"""What an experiment is made of, and the tools that the experiments share."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from warpsim.analysis.mix import mix
from warpsim.api.module import Module, load
from warpsim.errors import UnsupportedError
from warpsim.machines.catalog import gpu
from warpsim.machines.schema import Machine
from warpsim.progress import Progress

Row = dict[str, Any]
KERNELS = Path(__file__).with_name("questions.cu")
RECORDED_BUILD = KERNELS.with_suffix(".cubin")  # CUDA 13.0's, for sm_90: the one that real cards have timed
BLOCK = 256
BLOCKS_PER_SM = 16  # two waves on an H100, as in the launches that were recorded there
NOTICEABLE = 1.1  # a smaller ratio is within the model's error, and counts as no difference


@dataclass(frozen=True)
class Study:
    """One table of an experiment."""

    title: str
    gpus: tuple[str, ...]  # unless the user names others
    measure: Callable[[Machine], Iterable[Row]]
    conclude: Callable[[list[Row]], str]  # from one machine's rows


@dataclass(frozen=True)
class Experiment:
    question: str
    studies: tuple[Study, ...]


class Table(Struct, frozen=True):
    title: str
    rows: list[Row]
    conclusions: dict[str, str]  # by GPU


class Findings(Struct, frozen=True):
    question: str
    tables: list[Table]
    fidelity: dict[str, str]  # by GPU


def conduct(
    experiment: Experiment,
    gpus: Sequence[str] = (),
    find: Callable[[str], Machine] = gpu,
    progress: Progress | None = None,
) -> Findings:
    """On `gpus`, or else on each study's own. `find` turns a name into its machine."""
    tables = []
    fidelity: dict[str, str] = {}
    for study in experiment.studies:
        table = Table(study.title, [], {})
        for machine in [find(name) for name in gpus or study.gpus]:
            if progress:
                progress(machine.name, 0)
            fidelity[machine.name] = machine.fidelity
            try:
                rows = [{"gpu": machine.name} | row for row in study.measure(machine)]
            except UnsupportedError as error:
                table.conclusions[machine.name] = f"Left out: {error}."
            else:
                table.rows.extend(rows)
                table.conclusions[machine.name] = study.conclude(rows)
        tables.append(table)
    if not any(table.rows for table in tables):
        raise UnsupportedError(" ".join(tables[0].conclusions.values()))
    return Findings(experiment.question, tables, fidelity)


def time_us(machine: Machine, kernel: str, blocks: int, threads: int, *args: object, code: Path = KERNELS) -> float:
    if machine.fidelity == "mix-only":
        raise UnsupportedError(f"{machine.name} does not run CUDA kernels")
    if code == RECORDED_BUILD and machine.compute_capability != 90:
        raise UnsupportedError("that build is for compute capability 9.0")
    return _module(code)[kernel].profile(blocks, threads, args, gpu=machine).time_us


def rate(machine: Machine, *operations: str, chains: int = 1, warps: int | None = None) -> float:
    """Lane results a clock on one SM, of all the operations together."""
    return sum(mix(machine, operations, chains=chains, warps=warps).per_clock.values())


@functools.cache
def _module(code: Path) -> Module:
    return load(code)
