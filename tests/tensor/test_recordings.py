"""Results against the card's. CI takes a case of each kind; `pytest tests/tensor -m exhaustive` takes the rest."""

import json
from functools import cache

import numpy as np
import pytest

import warpsim

from ..differential.families import digest
from .cases import CASES, RECORDING
from .operands import KINDS, WELL_SCALED, decode

DIGESTS = json.loads(RECORDING.read_text())["digests"]
OTHER_GPUS = {"t4": 75, "a100": 80, "rtx3090": 86, "rtx4090": 89, "b200": 100, "rtx5090": 120}
IN_CI = {
    "h100": """mma-m16n8k16_f16_f16_f32 mma-m16n8k16_f16_f16_f16_sparse3 mma-m16n8k8_tf32_tf32_f32
        mma-m16n8k32_u8_s8_s32_satfinite mma-m16n8k4_f64_f64_f64 mma-m16n8k8_f16_f16_f32
        wgmma-n40_bf16_bf16_f32_registers_minus_1_0_1 wgmma-n16_e4m3_e4m3_f32_shared_1_1_0_0 matmul-matmul
        attention-attention movement-load_matrices movement-store_matrices movement-copy_zero_fill
        movement-library_barrier movement-barrier_tokens movement-producer_and_consumers movement-bulk_copies""",
    "a100": "mma-m16n8k16_f16_f16_f32 movement-library_barrier",
}
# Shares of a tile's largest sum. Other generations keep other numbers of bits, and Ada only 13 for FP8.
TOLERANCES = {"f16": 2e-3, "f32": 1e-6, "f64": 0, "s32": 0}
FP8_TOLERANCE = 1e-3


def marked(case, gpu):
    marks = () if case.name in IN_CI.get(gpu, "").split() else pytest.mark.exhaustive
    return pytest.param(case, gpu, id=f"{case.name}-{gpu}", marks=marks)


module_of = cache(warpsim.compile)


@cache
def result_of(case, gpu):
    """With the race check on, which must raise no false alarm."""
    arguments = case.arguments()
    kernel = module_of(case.source)[case.kernel]
    kernel.run(case.grid, case.threads, arguments, gpu=gpu, shared_bytes=case.shared_bytes, check=True)
    return arguments[case.output]


def test_the_recording_and_the_choice_for_ci_name_these_cases():
    assert DIGESTS.keys() == {case.name for case in CASES}
    assert set(" ".join(IN_CI.values()).split()) <= DIGESTS.keys()


@pytest.mark.parametrize(("case", "gpu"), [marked(case, "h100") for case in CASES])
def test_every_bit_is_the_cards(case, gpu):
    assert digest(result_of(case, gpu)) == DIGESTS[case.name]


@pytest.mark.parametrize(
    ("case", "gpu"),
    [
        marked(case, gpu)
        for gpu, architecture in OTHER_GPUS.items()
        for case in CASES
        if case.since <= architecture and not case.only_hopper
    ],
)
def test_other_architectures_agree_with_the_h100(case, gpu):
    found, wanted = result_of(case, gpu), result_of(case, "h100")
    tolerance = max(TOLERANCES[case.result], FP8_TOLERANCE * ("e4m3" in case.name))
    if not tolerance:
        assert found.tobytes() == wanted.tobytes()
        return
    found, wanted = (
        decode(x, case.result).reshape(len(KINDS), -1)[:WELL_SCALED].astype(float) for x in (found, wanted)
    )
    assert (np.abs(found - wanted).max(1) <= tolerance * np.abs(wanted).max(1)).all()
