"""Every input of some binades, against the card's checksums. `special_functions verify` takes all 512 of each."""

import numpy as np
import pytest

from .special_functions import CHECKSUMS, FUNCTIONS, OFFSETS, SQUARES, checksums, fit_segment, simulator

NEGATIVE = 256
BINADES = {"RSQ": 3, "SQRT": 200, "EX2": NEGATIVE + 125, "LG2": 126, "SIN": NEGATIVE + 129, "COS": 124, "TANH": 128}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    return simulator(tmp_path_factory.mktemp("probe"))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_whole_binade_equals_the_cards(launch, function):
    binade = BINADES.get(function, 131)
    assert checksums(launch, function, [binade]) == np.load(CHECKSUMS)[list(FUNCTIONS).index(function), binade]


def test_fitting_recovers_a_truncated_quadratic():
    unit, constant, linear, quadratic = 2.0**-40, 2**40 + 12345, 61234, -917
    results = ((constant + linear * OFFSETS + quadratic * SQUARES) >> 17 << 17) * unit
    fitted = fit_segment(results.astype(np.float32), unit, unit)
    assert fitted[1:] == [linear, quadratic]
    assert constant - 8 < fitted[0] <= constant
