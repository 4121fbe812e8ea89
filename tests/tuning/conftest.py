import itertools
import shlex
import time
from pathlib import Path

import numpy as np
import pytest

import warpsim
from warpsim.cli.app import invoke
from warpsim.execute.cores import use_cores

KERNELS = Path(__file__).with_name("kernels.cu")
_SEEDS = itertools.count(time.time_ns())


@pytest.fixture(autouse=True)
def one_core():
    """Starting workers is slow, so only the tests of workers ask for more."""
    use_cores(1)
    yield
    use_cores(None)


@pytest.fixture(scope="session")
def kernels():
    return warpsim.load(KERNELS, gpu="h100")


@pytest.fixture
def unseen():
    """Arguments for `twice` that no sweep in the cache has had. Its time does not depend on their values."""
    x = np.random.default_rng(next(_SEEDS)).random(1 << 15, np.float32)
    return [x, np.zeros_like(x), x.size]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda line: (invoke(shlex.split(line.replace("KERNELS", shlex.quote(str(KERNELS))))), *capsys.readouterr())
