"""How many blocks fit on an SM, what stops more, and whether a launch can start at all."""

from __future__ import annotations

import math
from typing import Literal

from msgspec import Struct

from warpsim.errors import UsageError
from warpsim.machines import catalog
from warpsim.machines.checks import check_runs_kernels, whole_number
from warpsim.machines.schema import Limits, Machine

Limiter = Literal["warps", "blocks", "registers", "shared_memory", "barriers"]
KB = 1024
REGISTERS_ARE_A_GUESS = (
    "On a projected machine the register count is the Turing compiler's: a guess for that card, as is its occupancy."
)
_ARGUMENT_HEADER_BYTES = 16  # the launch's dimensions, stored before arguments that live in shared memory


class Occupancy(Struct, frozen=True, kw_only=True):
    blocks_per_sm: int  # 0: the launch would fail, and `refusal` says why
    warps_per_sm: int
    fraction: float  # of the SM's warp slots
    limiter: Limiter  # the first of `limits` that is reached
    limits: dict[Limiter, int]  # the blocks that each resource alone would allow; one that is not used is left out
    shared_carveout_bytes: int  # the part of the SM's storage that the driver sets aside as shared memory
    refusal: str | None = None


def occupancy(
    gpu: catalog.MachineLike, *, threads: int, registers: int = 0, shared_bytes: int = 0, barriers: int = 0
) -> Occupancy:
    """What one SM holds of blocks with these threads, registers a thread, and shared memory (static and dynamic)."""
    machine = catalog.gpu(gpu)
    threads, registers = whole_number("threads", threads, least=1), whole_number("registers", registers)
    shared_bytes, barriers = whole_number("shared_bytes", shared_bytes), whole_number("barriers", barriers)
    sm = machine.limits
    warps = -(-threads // machine.warp_size)
    shared = _round_up(shared_bytes + sm.shared_reserved_bytes, sm.shared_unit_bytes)
    limits: dict[Limiter, int] = {"warps": sm.warps // warps, "blocks": sm.blocks}
    if registers:
        limits["registers"] = _blocks_by_registers(sm, warps, registers * machine.warp_size)
    if shared:
        limits["shared_memory"] = sm.shared_kb[-1] * KB // shared
    if barriers and sm.barriers:
        limits["barriers"] = sm.barriers // barriers
    refusals = _refusals(machine, threads, registers, shared_bytes, limits)
    limits |= dict.fromkeys(refusals, 0)
    limiter = min(limits, key=limits.__getitem__)
    blocks = limits[limiter]
    return Occupancy(
        blocks_per_sm=blocks,
        warps_per_sm=blocks * warps,
        fraction=blocks * warps / sm.warps,
        limiter=limiter,
        limits=limits,
        shared_carveout_bytes=_carveout_bytes(machine, shared, blocks, limits["warps"]),
        refusal=refusals.get(limiter),
    )


def check_launch(
    machine: Machine,
    grid: tuple[int, int, int],
    block: tuple[int, int, int],
    *,
    registers: int,
    shared_bytes: int,
    barriers: int = 0,
    argument_bytes: int = 0,
) -> Occupancy:
    """The occupancy of a launch, or a UsageError with the limit that it breaks."""
    check_runs_kernels(machine)
    shared_bytes += shared_for_arguments(machine, argument_bytes)
    fit = occupancy(
        machine, threads=math.prod(block), registers=registers, shared_bytes=shared_bytes, barriers=barriers
    )
    if fit.refusal:
        raise UsageError(f"{machine.name} cannot run this launch: {fit.refusal}")
    for name, shape, largest in (("block", block, machine.limits.block), ("grid", grid, machine.limits.grid)):
        for axis, extent, limit in zip("xyz", shape, largest, strict=True):
            if extent > limit:
                raise UsageError(
                    f"{machine.name} cannot run this launch: {name}.{axis} is {extent:,}, and the limit is {limit:,}"
                )
    return fit


def shared_for_arguments(machine: Machine, argument_bytes: int) -> int:
    return _ARGUMENT_HEADER_BYTES + argument_bytes if machine.limits.shared_holds_arguments else 0


def shared_bytes_per_block(sm: Limits) -> int:
    """The most that one block can ask for."""
    return min(sm.shared_per_block_kb or sm.shared_kb[-1], sm.shared_kb[-1]) * KB - sm.shared_reserved_bytes


def most_threads(machine: Machine, registers: int) -> int:
    """The largest block whose threads can each have this many registers."""
    sizes = range(machine.limits.threads_per_block, 0, -machine.warp_size)
    return next((size for size in sizes if occupancy(machine, threads=size, registers=registers).blocks_per_sm), 0)


def warps_by_registers(machine: Machine, registers: int) -> int:
    """The warps that an SM's registers hold, whichever blocks they belong to."""
    return _blocks_by_registers(machine.limits, 1, max(registers, 1) * machine.warp_size)


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


def _blocks_by_registers(sm: Limits, warps: int, warp_registers: int) -> int:
    if sm.registers_given_to == "block":
        return sm.registers // _round_up(_round_up(warps, sm.warp_unit) * warp_registers, sm.register_unit)
    allocated = _round_up(warp_registers, sm.register_unit)
    if allocated * _round_up(warps, sm.launch_warp_unit or sm.warp_unit) > sm.registers:
        return 0
    return sm.registers // sm.warp_unit // allocated * sm.warp_unit // warps


def _refusals(
    machine: Machine, threads: int, registers: int, shared_bytes: int, limits: dict[Limiter, int]
) -> dict[Limiter, str]:
    sm = machine.limits
    refusals: dict[Limiter, str] = {}
    if threads > (most := min(sm.threads_per_block, sm.warps * machine.warp_size)):
        refusals["warps"] = f"a block has {threads:,} threads, and the limit is {most:,}"
    if registers > sm.registers_per_thread:
        refusals["registers"] = f"a thread needs {registers} registers, and the limit is {sm.registers_per_thread}"
    elif limits.get("registers") == 0:
        refusals["registers"] = (
            f"{threads:,} threads of {registers} registers, rounded up as they are allocated, "
            f"exceed the {sm.registers:,} registers of an SM"
        )
    if shared_bytes > (most := shared_bytes_per_block(sm)) or limits.get("shared_memory") == 0:
        refusals["shared_memory"] = f"a block needs {shared_bytes:,} bytes of shared memory, and the limit is {most:,}"
    if limits.get("barriers") == 0:
        refusals["barriers"] = f"a block needs more barriers than the {sm.barriers} of an SM"
    return refusals


def _carveout_bytes(machine: Machine, block_bytes: int, blocks: int, blocks_by_warps: int) -> int:
    """The driver's default, which is not documented: this rule is read from its choices on an H100.

    It leaves twice the room that the resident blocks ask for, within about half of the storage, and at least 4 KB
    for each block that the warp slots could hold, up to 32 KB. Before Volta the default is the largest size.
    """
    sizes = [size * KB for size in machine.limits.shared_kb]
    if (machine.compute_capability or 0) < 70 or machine.l1 is None:
        return sizes[-1]
    needed = blocks * block_bytes
    doubled = 2 * needed - blocks * machine.limits.shared_reserved_bytes
    wanted = max(needed, min(doubled, machine.l1.size_kb * KB // 2), min(4 * blocks_by_warps, 32) * KB)
    return next((size for size in sizes if size >= wanted), sizes[-1])
