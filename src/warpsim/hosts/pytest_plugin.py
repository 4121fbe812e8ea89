"""The `gpu` fixture. Every pytest run loads this module, so it imports nothing of the simulator until a test asks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import warpsim

if TYPE_CHECKING:
    from warpsim.hosts.device import Device


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("warpsim").addoption(
        "--warpsim-gpu",
        action="append",
        metavar="NAME",
        help="The GPU that the `gpu` fixture simulates (default: h100). Repeat it to run those tests on each.",
    )


def pytest_configure(config: pytest.Config) -> None:
    for name in _chosen(config):
        try:
            warpsim.gpu(name)
        except warpsim.WarpsimError as error:
            raise pytest.UsageError(f"--warpsim-gpu: {error}") from None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if len(names := _chosen(metafunc.config)) > 1 and "warpsim_gpu_name" in metafunc.fixturenames:
        metafunc.parametrize("warpsim_gpu_name", names)


@pytest.fixture
def warpsim_gpu_name(pytestconfig: pytest.Config) -> str:
    """The GPU that the `gpu` fixture simulates. Parametrise it to tie a test to certain GPUs."""
    return next(iter(_chosen(pytestconfig)), "h100")


@pytest.fixture
def gpu(warpsim_gpu_name: str) -> Iterator[Device]:
    """A simulated GPU: Triton and Numba launch on it, and `kernel.run(..., gpu=gpu)` takes it."""
    with warpsim.device(warpsim_gpu_name) as simulated:
        yield simulated


def _chosen(config: pytest.Config) -> list[str]:
    return config.getoption("--warpsim-gpu") or []
