"""CUDA's error codes."""

from __future__ import annotations

import re

from cuda.bindings.runtime import cudaError_t as Status

from warpsim.errors import KernelFault

__all__ = ["CudaError", "Status", "require", "status_of"]

_FAULTS = {
    "assertion": Status.cudaErrorAssert,
    "misaligned": Status.cudaErrorMisalignedAddress,
    "out-of-bounds": Status.cudaErrorIllegalAddress,
    "jump to": Status.cudaErrorInvalidPc,
    "deadlock|runaway": Status.cudaErrorLaunchTimeout,
}


class CudaError(Exception):
    """The call fails as it would with a GPU: the program gets the code, and decides what to do."""

    def __init__(self, status: Status) -> None:
        self.status = status


def require(condition: object, otherwise: Status = Status.cudaErrorInvalidValue) -> None:
    if not condition:
        raise CudaError(otherwise)


def status_of(fault: KernelFault, kernel: str) -> Status:
    headline = str(fault).removeprefix(kernel).partition("\n")[0]
    matching = (status for words, status in _FAULTS.items() if re.search(words, headline))
    return next(matching, Status.cudaErrorLaunchFailure)
