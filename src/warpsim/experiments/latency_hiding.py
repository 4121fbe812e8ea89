"""Two ways to cover a latency: more warps, or more independent chains in each."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from functools import partial

from warpsim.experiments.study import Experiment, Row, Study, rate
from warpsim.machines.schema import Machine

_CHAINS = (1, 2, 4, 8)
_ENOUGH_CHAINS = 32
_NEAR_PEAK = 0.9
_GPUS = ("c1060", "gtx480", "gtx680", "h100", "vega64", "epyc7742")


def _measure(operation: str, machine: Machine) -> Iterator[Row]:
    peak = rate(machine, operation, chains=_ENOUGH_CHAINS)
    choices = range(machine.scheduler.count, machine.limits.warps + 1, machine.scheduler.count)

    def fewest_warps(chains: int) -> int | None:
        index = bisect.bisect_left(
            choices, True, key=lambda warps: rate(machine, operation, chains=chains, warps=warps) >= _NEAR_PEAK * peak
        )
        return choices[index] if index < len(choices) else None

    figures: Row = {"peak_per_clock": peak, "warps_it_holds": machine.limits.warps}
    yield figures | {_column(chains): fewest_warps(chains) for chains in _CHAINS}


def _column(chains: int) -> str:
    return "1_chain" if chains == 1 else f"{chains}_chains"


def _conclude(rows: list[Row]) -> str:
    (row,) = rows
    enough = {chains: row[_column(chains)] for chains in _CHAINS if row[_column(chains)]}
    if not enough:
        return f"Its {row['warps_it_holds']} warps are too few, even with {_CHAINS[-1]} chains each."
    fewest, most = min(enough), max(enough)
    if fewest > 1:
        return f"Warps alone cannot do it: it takes {fewest} chains in each of {enough[fewest]} warps."
    alone = f"{enough[1]} of its {row['warps_it_holds']} warps are enough"
    if enough[most] == enough[1]:
        return f"{alone}, and more chains save none."
    return f"{alone}, or {enough[most]} with {most} chains each."


EXPERIMENT = Experiment(
    "How many warps, or how many independent chains in a thread, hide the latency?",
    tuple(
        Study(f"The fewest warps on an SM for {_NEAR_PEAK:.0%} of {what}", _GPUS, partial(_measure, name), _conclude)
        for name, what in (("ffma", "the FFMA peak"), ("load_dram", "DRAM's bandwidth, with 4-byte loads"))
    ),
)
