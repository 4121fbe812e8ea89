"""A kernel with everything that it needs to start."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from warpsim.sass.program import Program

Bytes = NDArray[np.uint8]
Dim3 = tuple[int, int, int]
Shape = int | Sequence[int]  # as users give a Dim3


@dataclass(frozen=True)
class Buffer:
    """Host memory that a pointer argument stands for."""

    name: str
    data: Bytes  # flat and contiguous; a view, so that overlapping arrays overlap on the device

    @property
    def host_addresses(self) -> range:
        return range(self.data.ctypes.data, self.data.ctypes.data + self.data.size)


@dataclass(frozen=True)
class Allocation:
    name: str
    start: int  # a device address
    data: Bytes

    @property
    def addresses(self) -> range:
        return range(self.start, self.start + self.data.size)


@dataclass(frozen=True)
class Launch:
    program: Program
    grid: Dim3
    block: Dim3
    arguments: tuple[Buffer | bytes, ...]  # end to end they fill the parameters; a buffer as its address
    shared_bytes: int  # dynamic
    sm_count: int  # for %smid and %nsmid
    resident_blocks: int  # on the whole GPU at once
    symbols: Mapping[str, Bytes] = field(default_factory=dict)
    # Memory that already has its addresses, so that any pointer may lead to it. Each has a region to itself.
    resident: tuple[Allocation, ...] = ()
    variables: Mapping[str, Allocation] = field(default_factory=dict)  # `__device__` variables within that memory
    heap_books: NDArray[np.void] | None = None  # where the heap of device `malloc` is in that memory too

    @property
    def block_count(self) -> int:
        return math.prod(self.grid)

    @property
    def warps_per_block(self) -> int:
        return -(-math.prod(self.block) // 32)

    @property
    def memory_bytes(self) -> int:
        """Of the buffers, variables and stacks that the resident blocks can reach."""
        arrays = (each.data.size for each in (*self.arguments, *self.resident) if isinstance(each, Buffer | Allocation))
        stacks = self.program.stack_bytes * math.prod(self.block) * self.resident_blocks
        return sum(arrays) + sum(variable.size for variable in self.program.variables) + stacks
