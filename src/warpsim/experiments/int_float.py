"""Integer and floating-point work side by side."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from warpsim.analysis.mix_loops import ARITHMETIC
from warpsim.experiments.study import BLOCK, BLOCKS_PER_SM, NOTICEABLE, Experiment, Row, Study, rate, time_us
from warpsim.machines.catalog import gpu
from warpsim.machines.schema import Machine

_ITERATIONS = 256
_CHAINS = 4


def _interleaved(machine: Machine) -> Iterator[Row]:
    single, dual = (gpu(machine, overrides={"scheduler.issue_width": width}) for width in (1, 2))
    fp32_pipes = set(machine.operations["fp32"].pipes)
    for operation in ("iadd", "imad"):
        alone = rate(machine, operation, chains=2 * _CHAINS)
        together, with_single, with_dual = (
            rate(each, operation, "ffma", chains=_CHAINS) for each in (machine, single, dual)
        )
        yield {
            "integer": operation,
            "own_lanes": not fp32_pipes & set(machine.operations[ARITHMETIC[operation]].pipes),
            "alone_per_clock": alone,
            "with_ffma_per_clock": together,
            "time_ratio": alone / together,
            "if_single_issue": alone / with_single,
            "if_dual_issue": alone / with_dual,
        }


def _conclude_interleaved(rows: list[Row]) -> str:
    def verdict(row: Row) -> str:
        if row["time_ratio"] * NOTICEABLE > 1:
            return f"{row['integer']} gains nothing"
        if row["if_single_issue"] > row["time_ratio"] * NOTICEABLE:
            cause = "it needs more than one issue at a time"
        elif row["own_lanes"]:
            cause = "separate units are enough, with no dual issue"
        else:
            cause = "they share lanes, but FP32 is the quicker"
        return f"{row['integer']} takes {row['time_ratio']:.2f} of the time ({cause})"

    return "; ".join(map(verdict, rows)) + "."


def _by_warp(machine: Machine) -> Iterator[Row]:
    blocks, warps = BLOCKS_PER_SM * machine.sm_count, BLOCK // 32
    out = np.zeros(blocks * BLOCK, np.uint32)

    def timed(on: Machine, float_warps: int, multiply: int) -> float:
        return time_us(on, "int_float_mix", blocks, BLOCK, out, float_warps, multiply, _ITERATIONS)

    rotating = gpu(machine, overrides={"scheduler.policy": "round_robin"})
    all_float = timed(machine, warps, 0)
    for multiply, name in enumerate(("logic", "multiply")):
        all_integer, half = timed(machine, 0, multiply), timed(machine, warps // 2, multiply)
        yield {
            "integer": name,
            "all_float_us": all_float,
            "all_integer_us": all_integer,
            "half_each_us": half,
            "time_ratio": half / all_integer,
            "if_no_overlap": (all_float + all_integer) / 2 / all_integer,
            "if_round_robin": timed(rotating, warps // 2, multiply) / all_integer,
        }


def _conclude_by_warp(rows: list[Row]) -> str:
    def verdict(row: Row) -> str:
        text = f"with {row['integer']}, half and half takes {row['time_ratio']:.2f} of the time"
        if row["time_ratio"] * NOTICEABLE < row["if_no_overlap"]:
            return f"{text}, because the two kinds overlap"
        if row["if_round_robin"] * NOTICEABLE < row["time_ratio"]:
            return (
                f"{text}, with no overlap: the scheduler stays on an FP32 warp while it is ready, "
                f"where rotating would give {row['if_round_robin']:.2f}"
            )
        return f"{text}, which is the two halves one after the other"

    return "; ".join(map(verdict, rows)) + "."


EXPERIMENT = Experiment(
    "Is a block of half integer and half float warps faster than all integer?",
    (
        Study(
            "A kernel in which half of each block's warps do FP32 work instead",
            ("gtx480", "gtx1080", "t4", "h100"),
            _by_warp,
            _conclude_by_warp,
        ),
        Study(
            "What the pipes allow: every second instruction of each warp is FFMA instead",
            ("c1060", "gtx480", "gtx680", "gtx1080", "t4", "rtx3090", "h100"),
            _interleaved,
            _conclude_interleaved,
        ),
    ),
)
