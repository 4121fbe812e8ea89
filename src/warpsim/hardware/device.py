"""A real GPU, through the CUDA driver."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Mapping
from typing import Any

from cuda.bindings import driver

from warpsim.errors import UsageError
from warpsim.hardware.benchmark import Card, Run


def call(function: Any, *arguments: object) -> Any:
    """The result of a driver call, which raises if it fails."""
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise UsageError(f"the CUDA driver's {function.__name__} failed with {status.name}")
    return results[0] if results else None


class Device:
    def __init__(self, index: int) -> None:
        try:
            call(driver.cuInit, 0)
        except (RuntimeError, UsageError) as error:
            raise UsageError(f"calibration needs an NVIDIA GPU and its driver: {str(error).splitlines()[0]}") from None
        if index >= (count := call(driver.cuDeviceGetCount)):
            raise UsageError(f"there is no GPU {index}: this machine has {count}, numbered from 0")
        self.index = index
        self._handle = call(driver.cuDeviceGet, index)
        call(driver.cuCtxSetCurrent, call(driver.cuDevicePrimaryCtxRetain, self._handle))

    @functools.cached_property
    def card(self) -> Card:
        def attribute(name: str) -> int:
            which = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return int(call(driver.cuDeviceGetAttribute, which, self._handle))

        kilobits_per_s = 2 * attribute("MEMORY_CLOCK_RATE") * attribute("GLOBAL_MEMORY_BUS_WIDTH")
        return Card(
            name=call(driver.cuDeviceGetName, 256, self._handle).partition(b"\0")[0].decode(),
            compute_capability=10 * attribute("COMPUTE_CAPABILITY_MAJOR") + attribute("COMPUTE_CAPABILITY_MINOR"),
            sm_count=attribute("MULTIPROCESSOR_COUNT"),
            shared_bytes_per_block=attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
            l2_bytes=attribute("L2_CACHE_SIZE"),
            dram_gb_per_s=round(kilobits_per_s / 8e6),
        )


class Launcher:
    """Loaded code, and a buffer for it to work on. Both last as long as the process."""

    def __init__(self, cubins: Mapping[str, bytes], buffer_bytes: int) -> None:
        self._modules = {file: call(driver.cuModuleLoadData, cubin) for file, cubin in cubins.items()}
        self._buffer = call(driver.cuMemAlloc, buffer_bytes)

    def clear(self, run: Run) -> None:
        call(driver.cuMemsetD8, self._buffer, 0, run.buffer_bytes)

    def launch(self, run: Run) -> None:
        kernel = call(driver.cuModuleGetFunction, self._modules[run.file], run.kernel.encode())
        if run.shared_bytes:
            most_shared = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            call(driver.cuFuncSetAttribute, kernel, most_shared, run.shared_bytes)
        arguments = (int(self._buffer), *run.counts), (ctypes.c_void_p, *[ctypes.c_uint] * len(run.counts))
        call(driver.cuLaunchKernel, kernel, run.grid, 1, 1, run.block, 1, 1, run.shared_bytes, 0, arguments, 0)
