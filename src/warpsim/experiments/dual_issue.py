"""Lanes that one instruction an issue cannot fill."""

from __future__ import annotations

from collections.abc import Iterator

from warpsim.experiments.study import NOTICEABLE, Experiment, Row, Study, rate
from warpsim.machines.catalog import gpu
from warpsim.machines.schema import Machine


def _measure(machine: Machine) -> Iterator[Row]:
    yield {
        "lanes": round(machine.lanes_per_sm("fp32")),
        "1_chain": rate(machine, "ffma"),
        "2_chains": rate(machine, "ffma", chains=2),
        "4_chains": rate(machine, "ffma", chains=4),
        "4_chains_if_single_issue": rate(gpu(machine, overrides={"scheduler.issue_width": 1}), "ffma", chains=4),
    }


def _conclude(rows: list[Row]) -> str:
    (row,) = rows
    lanes, one, two = row["lanes"], row["1_chain"], row["2_chains"]
    if one * NOTICEABLE >= lanes:
        return f"None of its {lanes} lanes is idle: one chain a thread fills them."
    needs_pairs = row["4_chains_if_single_issue"] * NOTICEABLE < row["4_chains"]
    cause = "only dual issue reaches them" if needs_pairs else "it has too few warps to cover the latency"
    return (
        f"{lanes - one:.0f} of its {lanes} lanes are idle when each instruction needs the one before: {cause}. "
        f"Two chains a thread keep {two:.0f} busy."
    )


EXPERIMENT = Experiment(
    "Are 64 of a GTX 680's 192 lanes idle?",
    (
        Study(
            "FFMA results a clock on one SM, by the independent chains in a thread",
            ("gtx480", "gt520", "gtx680", "gtx1080", "h100"),
            _measure,
            _conclude,
        ),
    ),
)
