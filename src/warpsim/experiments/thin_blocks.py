"""Lanes that an instruction occupies without using: thin blocks, and divergence."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from warpsim.experiments.study import BLOCK, BLOCKS_PER_SM, Experiment, Row, Study, rate, time_us
from warpsim.machines.schema import Machine

_RECORDED_BLOCKS_PER_SM = 128 / 132  # of 256 threads, in the launch that was recorded on an H100
_CHAINS = 8


def _block_sizes(machine: Machine) -> Iterator[Row]:
    threads = BLOCK * round(_RECORDED_BLOCKS_PER_SM * machine.sm_count)
    out = np.zeros(threads, np.uint32)
    times = {size: time_us(machine, "same_work", threads // size, size, out, 256) for size in (1, 32, BLOCK)}
    yield {f"blocks_of_{size}_us": time for size, time in times.items()} | {"slowdown": times[1] / times[BLOCK]}


def _conclude_block_sizes(rows: list[Row]) -> str:
    return f"One thread a block takes {rows[0]['slowdown']:.0f} times as long as blocks of {BLOCK}."


def _divergence(machine: Machine) -> Iterator[Row]:
    blocks = BLOCKS_PER_SM * machine.sm_count
    out = np.zeros(blocks * BLOCK, np.uint32)
    times = {ways: time_us(machine, "diverge", blocks, BLOCK, out, ways, 64) for ways in (1, 2, 4)}
    yield {f"{ways}_way_us": time for ways, time in times.items()}


def _conclude_divergence(rows: list[Row]) -> str:
    two, four = (rows[0][f"{ways}_way_us"] / rows[0]["1_way_us"] for ways in (2, 4))
    return f"Two paths take {two:.1f} times as long as one, and four (two of them integer work) {four:.1f} times."


def _masked_vectors(machine: Machine) -> Iterator[Row]:
    """A masked instruction takes its pipe for as long as a full one, so the useful results are a share of the rate."""
    lanes, limits = machine.warp_size, machine.limits
    full = rate(machine, "ffma", chains=_CHAINS)
    yield {
        "lanes_an_instruction": lanes,
        "converged": full,
        "4_way": full / min(4, lanes),
        "all_apart": full / lanes,
        "blocks_of_1": rate(machine, "ffma", chains=_CHAINS, warps=min(limits.blocks, limits.warps)) / lanes,
    }


def _conclude_masked_vectors(rows: list[Row]) -> str:
    (row,) = rows
    return f"At worst, {row['converged'] / row['blocks_of_1']:.0f} times fewer useful results than full vectors give."


EXPERIMENT = Experiment(
    "What does one thread a block cost, and what does divergence?",
    (
        Study("The same threads in blocks of each size", ("gtx480", "t4", "h100"), _block_sizes, _conclude_block_sizes),
        Study("Each warp split into paths", ("gtx480", "t4", "h100"), _divergence, _conclude_divergence),
        Study(
            "Useful FFMA results a clock on one SM or core, when the other lanes are masked off",
            ("h100", "vega64", "epyc7742"),
            _masked_vectors,
            _conclude_masked_vectors,
        ),
    ),
)
