"""What a worker does with one configuration. It needs neither the source nor a compiler."""

from __future__ import annotations

from functools import cache as once
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from warpsim import cache
from warpsim.analysis.plan import Budget
from warpsim.analysis.tuning.arrays import Arguments, Contents, difference
from warpsim.errors import KernelFault, UnsupportedError, UsageError
from warpsim.execute.execution import Execution
from warpsim.execute.launch import Launch
from warpsim.machines.schema import Machine

# Enough to tell the leaders from the rest, for a fraction of what `profile` spends.
_ROUGH = Budget(executed=12e6, lines=1.5e6, simulated=0.6e6, simulated_on_one_sm=1e6)


class Problem(Struct, frozen=True, kw_only=True):
    """What all the trials of a sweep share."""

    machine: Machine
    caches: Literal["cold", "warm"]
    arguments: Arguments
    elements: dict[str, str]  # the type of each array that is compared
    expected: Contents  # those of them that the reference changes
    tolerance: float | None
    simulator: str  # a digest of the sources that must do the work

    def digest(self) -> str:
        return cache.key(msgspec.msgpack.encode(self, enc_hook=lambda array: array.data), np.__version__)


class Trial(Struct, frozen=True):
    """A rough trial checks the results and times a small sample. The others time what `profile` would."""

    launch: Launch  # without its arguments
    rough: bool

    def digest(self) -> str:
        return cache.key(msgspec.msgpack.encode(self))


class Outcome(Struct, frozen=True):
    time_us: float | None = None
    rough: bool = False  # `profile` would have taken a larger sample
    failure: str | None = None


@once
def simulator_digest() -> str:
    return cache.source_digest(Path(__file__).parents[2])


def contents_after(launch: Launch, arguments: Arguments) -> Contents:
    own = arguments.copy()
    Execution(own.given_to(launch), in_place=True, silent=True).run()
    return own.contents()


def attempt(problem: Problem, trial: Trial) -> Outcome:
    if problem.simulator != simulator_digest():
        raise UsageError("a worker has another version of warpsim: install the same one everywhere")
    try:
        if trial.rough and (wrong := _wrong_results(problem, trial.launch)):
            return Outcome(failure=f"its results differ: {wrong}")
        return _timed(problem, trial)
    except (KernelFault, UnsupportedError) as error:
        return Outcome(failure=str(error))


def _wrong_results(problem: Problem, launch: Launch) -> str | None:
    if not problem.elements:
        return None
    expected, found = problem.arguments.contents() | problem.expected, contents_after(launch, problem.arguments)
    differences = (
        difference(name, expected[name], found[name], element, problem.tolerance)
        for name, element in problem.elements.items()
    )
    return next(filter(None, differences), None)


def _timed(problem: Problem, trial: Trial) -> Outcome:
    from warpsim.analysis.predict import predict  # loads Numba, which a sweep that is all in the cache never needs

    launch, budget = problem.arguments.given_to(trial.launch), _ROUGH if trial.rough else Budget()
    prediction = predict(launch, problem.machine, caches=problem.caches, budget=budget)
    return Outcome(float(prediction.time_us), rough=trial.rough and bool(prediction.simulated_share < 1))
