"""Copying and filling."""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Callable

import numpy as np
from cuda.bindings.runtime import cudaMemcpyKind
from numpy.lib.stride_tricks import as_strided

from warpsim.errors import UnsupportedError
from warpsim.execute.launch import Bytes
from warpsim.hosts.programs.calls.memory import symbol_address
from warpsim.hosts.programs.calls.table import CALLS, Call, Extent, Int, Pitched, Word, call
from warpsim.hosts.programs.heap import Kind
from warpsim.hosts.programs.runtime import Runtime
from warpsim.hosts.programs.status import Status, require

_TO_DEVICE = (cudaMemcpyKind.cudaMemcpyHostToDevice, cudaMemcpyKind.cudaMemcpyDeviceToDevice)
_FROM_DEVICE = (cudaMemcpyKind.cudaMemcpyDeviceToHost, cudaMemcpyKind.cudaMemcpyDeviceToDevice)
_COPY_3D = "Q3Q4Q" * 2 + "3Qi"  # cudaMemcpy3DParms: an array, a position and a pointer for each side


def _copy_call(name: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The plain call waits for the kernels before it, and so reports their faults; the `Async` one does not."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        def waiting(runtime: Runtime, *arguments: object) -> None:
            runtime.synchronise()
            function(runtime, *arguments)

        call(f"{name}Async")(function)
        CALLS[name] = Call(waiting, CALLS[f"{name}Async"].parameters, survives_faults=False)
        return function

    return register


@_copy_call("cudaMemcpy")
def copy(runtime: Runtime, destination: Word, source: Word, size: Word, kind: Int) -> None:
    _copy(runtime, Pitched(destination, size), Pitched(source, size), Extent(size), kind)


@_copy_call("cudaMemcpyPeer")
def copy_between_devices(runtime: Runtime, destination: Word, to: Int, source: Word, of: Int, size: Word) -> None:
    require(to == of == 0, Status.cudaErrorInvalidDevice)
    copy(runtime, destination, source, size, cudaMemcpyKind.cudaMemcpyDeviceToDevice)


@_copy_call("cudaMemcpy2D")
def copy_rows(
    runtime: Runtime, destination: Word, to_pitch: Word, source: Word, pitch: Word, width: Word, height: Word, kind: Int
) -> None:
    _copy(runtime, Pitched(destination, to_pitch), Pitched(source, pitch), Extent(width, height), kind)


@_copy_call("cudaMemcpy3D")
def copy_volume(runtime: Runtime, parameters: Word) -> None:
    def side(array: int, x: int, y: int, z: int, pointer: int, pitch: int, width: int, height: int) -> Pitched:
        if array:
            raise UnsupportedError("the program copies a CUDA array, and warpsim has no textures or surfaces")
        return Pitched(pointer + x + pitch * (y + height * z), pitch, width, height)

    require(parameters)
    fields = runtime.host.unpack(parameters, _COPY_3D)
    _copy(runtime, side(*fields[8:16]), side(*fields[:8]), Extent(*fields[16:19]), fields[19])


@_copy_call("cudaMemcpyToSymbol")
def copy_to_symbol(runtime: Runtime, symbol: Word, source: Word, size: Word, offset: Word, kind: Int) -> None:
    require(kind in (*_TO_DEVICE, cudaMemcpyKind.cudaMemcpyDefault), Status.cudaErrorInvalidMemcpyDirection)
    copy(runtime, symbol_address(runtime, symbol, offset, size), source, size, kind)


@_copy_call("cudaMemcpyFromSymbol")
def copy_from_symbol(runtime: Runtime, destination: Word, symbol: Word, size: Word, offset: Word, kind: Int) -> None:
    require(kind in (*_FROM_DEVICE, cudaMemcpyKind.cudaMemcpyDefault), Status.cudaErrorInvalidMemcpyDirection)
    address = symbol_address(runtime, symbol, offset, size)
    if runtime.symbols[symbol].holds_code_address:
        name = runtime.symbols[symbol].allocation.name
        raise UnsupportedError(f"the program copies the function pointer `{name}` to the host, which warpsim cannot do")
    copy(runtime, destination, address, size, kind)


@call("cudaMemset", "cudaMemsetAsync")
def fill(runtime: Runtime, destination: Word, value: Int, size: Word) -> None:
    fill_volume(runtime, Pitched(destination, size), value, Extent(size))


@call("cudaMemset2D", "cudaMemset2DAsync")
def fill_rows(runtime: Runtime, destination: Word, pitch: Word, value: Int, width: Word, height: Word) -> None:
    fill_volume(runtime, Pitched(destination, pitch), value, Extent(width, height))


@call("cudaMemset3D", "cudaMemset3DAsync")
def fill_volume(runtime: Runtime, destination: Pitched, value: Int, extent: Extent) -> None:
    if size := math.prod(extent):
        memory = runtime.heap.view(destination.pointer, _span(destination, extent))
        require(memory is not None)
        _box(np.asarray(memory), destination, extent)[...] = value & 0xFF
        runtime.timeline.note_contents(destination.pointer, (value, extent))
        runtime.timeline.copy(within=size, written=size)


def _copy(runtime: Runtime, destination: Pitched, source: Pitched, extent: Extent, kind: int) -> None:
    require(0 <= kind <= cudaMemcpyKind.cudaMemcpyDefault, Status.cudaErrorInvalidMemcpyDirection)
    if not (size := math.prod(extent)):
        return
    to, of = (runtime.heap.view(side.pointer, _span(side, extent)) for side in (destination, source))
    require((to is not None or kind not in _TO_DEVICE) and (of is not None or kind not in _FROM_DEVICE))
    if of is None and to is not None and to.size == _span(source, extent) == size:
        runtime.host.read_into(source.pointer, to.data)
    else:
        if of is None:
            of = np.frombuffer(runtime.host.read(source.pointer, _span(source, extent)), np.uint8)
        _store(runtime, to, destination, _box(of, source, extent), extent)
    if runtime.is_timed and to is not None and kind != cudaMemcpyKind.cudaMemcpyDeviceToHost:
        runtime.timeline.note_contents(destination.pointer, zlib.crc32(to.data))
    writes, reads = (_is_on_device(runtime, side.pointer) for side in (destination, source))
    if reads or writes:
        both = reads and writes
        runtime.timeline.copy(over_link=0 if both else size, within=2 * size * both, written=size * writes)


def _store(runtime: Runtime, memory: Bytes | None, destination: Pitched, data: Bytes, extent: Extent) -> None:
    if memory is not None:
        _box(memory, destination, extent)[...] = data
    elif _span(destination, extent) == data.size:
        runtime.host.write_from(destination.pointer, np.ascontiguousarray(data).reshape(-1).data)
    else:
        for z, y in itertools.product(range(extent.depth), range(extent.height)):
            row = destination.pointer + destination.pitch * (y + destination.height * z)
            runtime.host.write(row, data[z, y].tobytes())


def _is_on_device(runtime: Runtime, address: int) -> bool:
    block = runtime.heap.block_at(address)
    return block is not None and block.kind is not Kind.PINNED


def _span(side: Pitched, extent: Extent) -> int:
    """The bytes from the first to the last."""
    require(extent.width <= side.pitch or extent.height == extent.depth == 1, Status.cudaErrorInvalidPitchValue)
    require(extent.height <= side.height or extent.depth == 1)
    return side.pitch * (side.height * (extent.depth - 1) + extent.height - 1) + extent.width


def _box(memory: Bytes, side: Pitched, extent: Extent) -> Bytes:
    rows, planes = side.pitch * (extent.height > 1), side.pitch * side.height * (extent.depth > 1)
    return as_strided(memory, extent[::-1], (planes, rows, 1))
