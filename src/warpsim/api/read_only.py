"""Running in place on arrays that must not be written."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from warpsim.errors import UsageError
from warpsim.execute.launch import Buffer, Launch


@contextmanager
def protected(launch: Launch) -> Iterator[Launch]:
    """The launch with copies for its read-only arrays. A kernel that changes a copy is reported afterwards."""
    buffers = [argument for argument in launch.arguments if isinstance(argument, Buffer)]
    read_only = [buffer for buffer in buffers if not buffer.data.flags.writeable]
    for buffer in read_only:
        for other in buffers:
            if other.data.flags.writeable and np.may_share_memory(buffer.data, other.data):
                raise UsageError(f"{buffer.name} is read-only, but overlaps {other.name}, which is not")
    copies = {id(buffer): Buffer(buffer.name, buffer.data.copy()) for buffer in read_only}
    yield dataclasses.replace(
        launch,
        arguments=tuple(copies.get(id(argument), argument) for argument in launch.arguments),
        symbols={name: data if data.flags.writeable else data.copy() for name, data in launch.symbols.items()},
    )
    for buffer in read_only:
        if not np.array_equal(buffer.data, copies[id(buffer)].data):
            raise UsageError(f"{launch.program.name} writes to {buffer.name}, but that array is read-only")
