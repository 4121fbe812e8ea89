"""Sine in hardware and in software."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from warpsim.experiments.study import BLOCK, BLOCKS_PER_SM, KERNELS, RECORDED_BUILD, Experiment, Row, Study, time_us
from warpsim.machines.schema import Machine

_TERMS = 64
_SMALL, _HUGE = 3, 1e9
_HUGE_FP64 = 1e18  # FP64's quick reduction of the argument holds up to 2**31
_METHODS = (
    ("__sinf", "sine_sfu", np.float32, _HUGE),
    ("sinf", "sine_fp32", np.float32, _HUGE),
    ("sin", "sine_fp64", np.float64, _HUGE_FP64),
)


def _measure(code: Path, machine: Machine) -> Iterator[Row]:
    blocks = BLOCKS_PER_SM * machine.sm_count
    angles = np.random.default_rng(0).random(blocks * BLOCK)
    for function, kernel, element, huge in _METHODS:
        small_us, huge_us = (
            time_us(machine, kernel, blocks, BLOCK, (angles * largest).astype(element), np.int32(_TERMS), code=code)
            for largest in (_SMALL, huge)
        )
        yield {
            "function": function,
            "small_angles_us": small_us,
            "huge_angles_us": huge_us,
            "small_sines_per_ns": angles.size * _TERMS / small_us / 1000,
        }


def _conclude(rows: list[Row]) -> str:
    hardware = rows[0]["small_angles_us"]
    fp32, fp64 = (row["small_angles_us"] / hardware for row in rows[1:])
    huge_sfu, huge_fp32, huge_fp64 = (row["huge_angles_us"] / row["small_angles_us"] for row in rows)
    return (
        f"FP32 software takes {fp32:.1f} times as long as the special function units, and FP64 {fp64:.1f} times. "
        f"Huge angles multiply the three times by {huge_sfu:.1f}, {huge_fp32:.1f} and {huge_fp64:.1f}."
    )


EXPERIMENT = Experiment(
    "What does a sine cost on the special function units, in FP32 software and in FP64 software?",
    (
        Study(
            f"{_TERMS} sines a thread, of angles up to {_SMALL} and up to {_HUGE:.0e} ({_HUGE_FP64:.0e} in FP64)",
            ("rtx4090", "h100"),
            partial(_measure, KERNELS),
            _conclude,
        ),
        # Later compilers reduce a huge FP32 angle in half as many instructions.
        Study("The same, as CUDA 13.0 compiled it", ("h100",), partial(_measure, RECORDED_BUILD), _conclude),
    ),
)
