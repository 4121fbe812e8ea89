"""One register file, divided among the resident blocks."""

from __future__ import annotations

from collections.abc import Iterator

from warpsim.errors import UnsupportedError
from warpsim.experiments.study import BLOCK, Experiment, Row, Study, rate
from warpsim.machines.occupancy import occupancy
from warpsim.machines.schema import Machine

_REGISTERS = (16, 20, 32, 40, 63, 128, 255)


def _measure(machine: Machine) -> Iterator[Row]:
    limits = machine.limits
    if refusal := occupancy(machine, threads=BLOCK, registers=_REGISTERS[0]).refusal:
        raise UnsupportedError(refusal)
    for registers in _REGISTERS:
        fit = occupancy(machine, threads=BLOCK, registers=registers)
        if not fit.blocks_per_sm:
            return
        loads = rate(machine, "load_dram", warps=fit.warps_per_sm)
        yield {
            "registers": registers,
            "blocks": fit.blocks_per_sm,
            "warps": fit.warps_per_sm,
            "limiter": fit.limiter,
            "share_of_file_used": fit.blocks_per_sm * BLOCK * registers / limits.registers,
            "dependent_loads_gb_per_s": 4 * loads * machine.sm_count * machine.clock_mhz / 1000,
        }


def _conclude(rows: list[Row]) -> str:
    first, last = rows[0], rows[-1]
    free = max(row["registers"] for row in rows if row["blocks"] == first["blocks"])
    kept = last["dependent_loads_gb_per_s"] / first["dependent_loads_gb_per_s"]
    return (
        f"It holds {first['warps']} warps at up to {free} registers a thread. At {last['registers']} it holds "
        f"{last['warps']}, which keep {kept:.0%} of the bandwidth if each thread has one load in flight."
    )


EXPERIMENT = Experiment(
    "How is one register file divided among blocks?",
    (Study(f"Blocks of {BLOCK} threads on one SM", ("c1060", "gtx480", "h100"), _measure, _conclude),),
)
