"""Occupancy around a kernel's own figures: where it steps up or down, and what other block sizes would give."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, structs

from warpsim.machines.occupancy import Occupancy, occupancy, shared_bytes_per_block
from warpsim.machines.schema import Machine

Resource = Literal["registers", "shared_bytes"]


class Demand(Struct, frozen=True, kw_only=True):
    """What one block asks for."""

    threads: int
    registers: int = 0
    shared_bytes: int = 0
    barriers: int = 0

    def on(self, machine: Machine, **changes: int) -> Occupancy:
        return occupancy(machine, **structs.asdict(self) | changes)


class Cliff(Struct, frozen=True):
    """The nearest amount of one resource at which the resident blocks change, the others staying as they are."""

    resource: Resource
    amount: int
    blocks_per_sm: int


class Outlook(Struct, frozen=True):
    gpu: str
    fidelity: str
    demand: Demand
    occupancy: Occupancy
    cliffs: list[Cliff]
    sweep: dict[int, Occupancy]


def outlook(machine: Machine, demand: Demand) -> Outlook:
    fit = demand.on(machine)
    return Outlook(machine.name, machine.fidelity, demand, fit, cliffs(machine, demand), sweep(machine, demand))


def cliffs(machine: Machine, demand: Demand) -> list[Cliff]:
    """The gains, then the losses."""
    most: dict[Resource, int] = {
        "registers": machine.limits.registers_per_thread,
        "shared_bytes": shared_bytes_per_block(machine.limits),
    }
    found = [cliff for resource in most for cliff in _either_side(machine, demand, resource, most[resource])]
    return sorted(found, key=lambda cliff: -cliff.blocks_per_sm)


def sweep(machine: Machine, demand: Demand) -> dict[int, Occupancy]:
    """By threads a block, in whole warps, with the same registers a thread and shared memory a block."""
    sizes = range(machine.warp_size, machine.limits.threads_per_block + 1, machine.warp_size)
    return {threads: demand.on(machine, threads=threads) for threads in sizes}


def _either_side(machine: Machine, demand: Demand, resource: Resource, most: int) -> Iterator[Cliff]:
    def blocks(amount: int) -> int:
        return demand.on(machine, **{resource: amount}).blocks_per_sm

    now = demand.on(machine).blocks_per_sm
    amounts = range(1, most + 2)
    with_more = bisect.bisect_left(amounts, True, key=lambda amount: blocks(amount) <= now)
    with_as_many = bisect.bisect_left(amounts, True, key=lambda amount: blocks(amount) < now)
    if with_more:
        yield Cliff(resource, with_more, blocks(with_more))
    if now:
        yield Cliff(resource, with_as_many + 1, blocks(with_as_many + 1))
