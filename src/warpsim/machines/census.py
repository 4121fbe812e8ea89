"""What a machine's "cores" amount to, counted from its description."""

from __future__ import annotations

from msgspec import Struct

from warpsim.machines.schema import Machine

_WORD_BYTES = 4


class Census(Struct, frozen=True, kw_only=True):
    """Every figure is the whole chip's. An instruction is a warp's, a wavefront's or a CPU thread's."""

    gpu: str
    title: str
    architecture: str
    fidelity: str
    marketed_cores: int | None
    fp32_lanes: int
    sm_count: int
    schedulers: int
    instructions_per_clock: float
    resident_warps: int
    resident_threads: int  # lanes of resident warps
    threads_per_lane: float
    peak_gflops: float  # FP32, counting a multiply-add as two
    dram_gb_per_s: float
    loads_per_ns: float  # instructions that load 4 bytes a lane and find them close by


def census(machine: Machine) -> Census:
    scheduler, load_store = machine.scheduler, machine.load_store
    issue_rate = scheduler.count * scheduler.issue_width / scheduler.issue_interval_cycles
    cycles_per_load = max(
        1 / issue_rate,
        load_store.interval_cycles,
        load_store.scheduler_interval_cycles / scheduler.count,
        machine.warp_size * _WORD_BYTES / machine.l1.bytes_per_cycle if machine.l1 else 0,
    )
    ghz = machine.clock_mhz / 1000
    return Census(
        gpu=machine.name,
        title=machine.title or machine.name,
        architecture=machine.architecture,
        fidelity=machine.fidelity,
        marketed_cores=machine.marketed_cores,
        fp32_lanes=machine.fp32_lanes,
        sm_count=machine.sm_count,
        schedulers=machine.sm_count * scheduler.count,
        instructions_per_clock=machine.sm_count * issue_rate,
        resident_warps=machine.sm_count * machine.limits.warps,
        resident_threads=machine.resident_threads,
        threads_per_lane=machine.limits.warps * machine.warp_size / machine.lanes_per_sm("fp32"),
        peak_gflops=2 * machine.fp32_lanes / machine.operations["fp32"].passes * ghz,
        dram_gb_per_s=machine.dram_gb_per_s,
        loads_per_ns=machine.sm_count * ghz / cycles_per_load,
    )
