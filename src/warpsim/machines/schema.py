"""What a machine file holds. A key's name carries its unit; `_cycles` are cycles of the SM's clock."""

from __future__ import annotations

from typing import Literal

from warpsim.machines.units import (
    L1,
    L2,
    Constants,
    Count,
    Dispatch,
    Dram,
    LoadStore,
    Operation,
    OperationName,
    Pipe,
    Rate,
    RegisterFile,
    Scheduler,
    Section,
    Shared,
    Size,
    Tensor,
)


class Limits(Section):
    """What fits on one SM."""

    warps: Count
    blocks: Count
    registers: Count
    registers_per_thread: Count
    register_unit: Count
    warp_unit: Count
    threads_per_block: Count
    shared_kb: tuple[Size, ...]  # the sizes that shared memory can be given, ascending
    shared_unit_bytes: Count
    shared_reserved_bytes: Size = 0


class Machine(Section):
    name: str
    fidelity: Literal["validated", "native", "projected", "mix-only"]
    sm_count: Count
    clock_mhz: Rate
    dram_gb_per_s: Rate
    limits: Limits
    scheduler: Scheduler
    pipes: dict[str, Pipe]
    operations: dict[OperationName, Operation]
    load_store: LoadStore
    shared: Shared
    dram: Dram
    compute_capability: int | None = None  # 90 for 9.0
    warp_size: Count = 32
    register_file: RegisterFile | None = None
    l1: L1 | None = None
    l2: L2 | None = None
    constants: Constants = Constants()
    dispatch: Dispatch = Dispatch()
    tensor: Tensor | None = None
