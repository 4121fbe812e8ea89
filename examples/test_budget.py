"""A kernel's results and its time budget, in CI with no GPU. Try: pytest examples --warpsim-gpu t4"""

import numpy as np
import pytest

import warpsim

SOURCE = "__global__ void twice(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }"


@pytest.fixture
def twice(gpu):
    return warpsim.compile(SOURCE, gpu=gpu)["twice"]


def test_result(twice, gpu):
    x = np.arange(1024, dtype=np.float32)
    twice.run(4, 256, [x], gpu=gpu, check=True)
    assert (x == 2 * np.arange(1024)).all()


def test_time(twice, gpu):
    x = np.ones(1 << 16, np.float32)
    assert twice.profile(256, 256, [x], gpu=gpu).time_us < 20
