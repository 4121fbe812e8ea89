"""Limits that no change to the machine removes. Their cost is worked out from the simulation's counts."""

from __future__ import annotations

import math
from dataclasses import dataclass

from warpsim.analysis.diagnosis.evidence import LANES, Counts, Evidence
from warpsim.analysis.diagnosis.wording import Limit, limit

_MEMORY = ("l1", "l2", "dram", "atomics")


@dataclass(frozen=True)
class Estimate:
    limit: Limit
    remaining: float  # the share of the running time that is left without it
    blame: Counts | None = None


def idle_lanes(evidence: Evidence) -> Estimate:
    """With full warps, the same threads need fewer instructions but the same data."""
    computing = max(evidence.pressure(name) for name in evidence.sm_resources if name not in _MEMORY)
    remaining = 1 - computing * (1 - evidence.active_lanes / LANES)
    if evidence.threads < LANES:  # packed, they would also take fewer waves
        remaining = min(remaining, max(evidence.threads / LANES, 1 / evidence.waves))
    # An access that few lanes share takes a whole pass through the L1, but no more sectors.
    floor = max(map(evidence.busy, _MEMORY[evidence.threads < LANES :]))
    idle = LANES * evidence.executions - evidence.count("lanes")
    blame = None if evidence.threads < LANES else idle.clip(0)
    return Estimate(limit("idle_lanes", lanes=f"{evidence.active_lanes:.2g}"), max(remaining, floor), blame)


def tail(evidence: Evidence) -> Estimate:
    """The same work spread evenly over the SMs and over the time."""
    waves = evidence.waves
    if waves > 1:
        remaining = min(evidence.sm_activity, waves / math.ceil(waves))
    else:  # every warp already runs, so more SMs only help as far as the busy ones are saturated
        saturation = max(map(evidence.pressure, evidence.sm_resources))
        remaining = max(1 - saturation * (1 - evidence.balance), evidence.sm_activity)
    return Estimate(limit("tail"), max(remaining, *map(evidence.busy, evidence.resources)))
