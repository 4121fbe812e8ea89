"""Each architecture's machine code gives what an H100 gave, bit for bit. `-m exhaustive` takes what CI leaves out."""

import json

import numpy as np
import pytest

import warpsim

from .families import BLOCK, BY_BLOCK, GRID, RECORDING, SUITES, digest
from .inputs import LANES

GPUS = {"t4": 75, "a100": 80, "rtx3090": 86, "rtx4090": 89, "h100": 90, "b200": 100, "rtx5090": 120}
RECORDED = json.loads(RECORDING.read_text())["digests"]
IN_CI = {
    "h100": "atomic conversion float float_library half integer simd warp",
    "t4": "half",
    "rtx5090": "integer",
}
SHARED_OPERANDS_IN_CI = {"h100": "integer"}
LANES_ARE_INDEPENDENT = "conversion float half integer simd"
# Until the architecture that has an instruction for it, CUDA's header does this in software and drops a NaN's sign.
SAME_SINCE = {"__double2bfloat16((double)a * b)": 90}
# With uniform operands, CUDA 13.5's machine code for these saturates the difference without taking its magnitude.
MISCOMPILED = {("rtx5090", f"vabsdiff{lanes}.u32.u32.u32.sat d, a, b, c") for lanes in (2, 4)}


def matrix(in_ci, suites):
    return [
        pytest.param(
            gpu,
            suite,
            id=f"{gpu}-{suite.name}",
            marks=() if suite.name in in_ci.get(gpu, "").split() else pytest.mark.exhaustive,
        )
        for gpu in GPUS
        for suite in suites
    ]


def differing_checks(gpu, suite, module, launch):
    differing = []
    for family in suite.families:
        if family.since <= GPUS[gpu]:
            operands, results = family.arguments()
            launch(module[family.name], operands, results)
            differing += [
                check
                for check, row in zip(family.checks, results, strict=True)
                if digest(row) != RECORDED[family.name][check] and SAME_SINCE.get(check, 0) <= GPUS[gpu]
            ]
    return differing


def test_the_recording_holds_exactly_the_checks():
    checks = {family.name: list(family.checks) for suite in SUITES for family in suite.families}
    assert checks == {name: list(digests) for name, digests in RECORDED.items()}


@pytest.mark.parametrize(("gpu", "suite"), matrix(IN_CI, SUITES))
def test_results_equal_the_cards(gpu, suite):
    def launch(kernel, operands, results):
        kernel.run(GRID, BLOCK, [operands, results], gpu=gpu)

    assert differing_checks(gpu, suite, warpsim.compile(suite.source(), gpu=gpu), launch) == []


@pytest.mark.parametrize(
    ("gpu", "suite"), matrix(SHARED_OPERANDS_IN_CI, [s for s in SUITES if s.name in LANES_ARE_INDEPENDENT.split()])
)
def test_the_uniform_datapath_gives_the_same_results(gpu, suite):
    def launch(kernel, operands, results):
        for first in range(0, LANES, BLOCK):
            words = np.array((operands[:, first : first + BLOCK].ravel(),), [("at", np.uint64, 3 * BLOCK)])[()]
            kernel.run(BLOCK, 1, [np.int32(first), words, results], gpu=gpu)

    differing = differing_checks(gpu, suite, warpsim.compile(suite.source(BY_BLOCK), gpu=gpu), launch)
    assert [check for check in differing if (gpu, check) not in MISCOMPILED] == []
