"""Launching kernels, and asking about them."""

from __future__ import annotations

import bisect
import dataclasses
import math
from typing import NoReturn

from cuda.bindings import runtime as cuda

from warpsim.api.kernel import unbound_launch
from warpsim.errors import UnsupportedError, UsageError
from warpsim.execute.launch import Launch
from warpsim.hosts.programs.calls.memory import mirrored
from warpsim.hosts.programs.calls.table import Dim3, Int, Word, call, put_struct
from warpsim.hosts.programs.modules import Function, default_shared_bytes
from warpsim.hosts.programs.runtime import Runtime
from warpsim.hosts.programs.status import CudaError, Status, require
from warpsim.machines.occupancy import Occupancy, most_threads, occupancy, shared_bytes_per_block
from warpsim.machines.schema import Machine
from warpsim.sass.program import Program

_DYNAMIC_SHARED = cuda.cudaFuncAttribute.cudaFuncAttributeMaxDynamicSharedMemorySize
_CARVEOUT = cuda.cudaFuncAttribute.cudaFuncAttributePreferredSharedMemoryCarveout
_CONFIGURATION, _ATTRIBUTE_BYTES = "6IQQQI", 72  # cudaLaunchConfig_t, and each cudaLaunchAttribute of it


@call("__cudaGetKernel", "cudaGetKernel", "cudaGetFuncBySymbol", survives_faults=True)
def get_kernel(runtime: Runtime, result: Word, function: Word) -> None:
    """A kernel's handle is the address of its host function."""
    runtime.function(function)
    runtime.put(result, "Q", function)


@call("__cudaLaunchKernel", "cudaLaunchKernel")
def launch(runtime: Runtime, kernel: Word, grid: Dim3, block: Dim3, values: Word, shared: Word, stream: Word) -> None:
    runtime.stream(stream)
    _start(runtime, runtime.function(kernel), grid, block, values, shared, is_cooperative=False)


@call("cudaLaunchCooperativeKernel")
def launch_cooperative(
    runtime: Runtime, kernel: Word, grid: Dim3, block: Dim3, values: Word, shared: Word, stream: Word
) -> None:
    runtime.stream(stream)
    _start(runtime, runtime.function(kernel), grid, block, values, shared, is_cooperative=True)


@call("cudaLaunchKernelExC")
def launch_with_attributes(runtime: Runtime, configuration: Word, kernel: Word, values: Word) -> None:
    require(configuration)
    *shapes, shared, stream, first, count = runtime.host.unpack(configuration, _CONFIGURATION)
    rows = (runtime.host.unpack(first + index * _ATTRIBUTE_BYTES, "I4x3I") for index in range(count))
    attributes = {name: value for name, *value in rows}
    names = cuda.cudaLaunchAttributeID
    if math.prod(attributes.get(names.cudaLaunchAttributeClusterDimension, ())) > 1:
        raise UnsupportedError("the program launches clusters of blocks, which warpsim does not model")
    is_cooperative = attributes.get(names.cudaLaunchAttributeCooperative, [0])[0]
    start = launch_cooperative if is_cooperative else launch
    start(runtime, kernel, tuple(shapes[:3]), tuple(shapes[3:]), values, shared, stream)


def _start(
    runtime: Runtime, function: Function, grid: Dim3, block: Dim3, values: int, shared: int, *, is_cooperative: bool
) -> None:
    runtime.print_kernel_output()
    program = function.program
    unbound, fit = _admitted(runtime, function, grid, block, shared)
    if is_cooperative and unbound.block_count > unbound.resident_blocks:
        reason = f"only {unbound.resident_blocks:,} blocks fit on the GPU at once"
        _refuse(runtime, program, Status.cudaErrorCooperativeLaunchTooLarge, reason)
    sizes = [parameter.size for parameter in program.parameters]
    require(values or not sizes)
    arguments = runtime.host.read_each(runtime.host.unpack(values, f"{len(sizes)}Q"), sizes)
    if runtime.registered:
        arguments = [_as_kernels_see(runtime, value) for value in arguments]
    mirrors = {addresses.start: mirror.data.data for addresses, mirror in runtime.registered.items() if mirror}
    for address, mirror in mirrors.items():
        runtime.host.read_into(address, mirror)
    variables, constants = function.module.variables_of(program)
    books = runtime.malloc_books() if function.uses_malloc else None
    bound = dataclasses.replace(
        unbound,
        arguments=tuple(arguments),
        symbols=constants,
        resident=runtime.heap.resident,
        variables=variables,
        heap_books=books,
    )
    runtime.execute(bound, fit)
    for address, mirror in mirrors.items():
        runtime.host.write_from(address, mirror)


def _as_kernels_see(runtime: Runtime, value: bytes) -> bytes:
    address = mirrored(runtime, int.from_bytes(value, "little")) if len(value) == 8 else None
    return value if address is None else address.to_bytes(8, "little")


def _admitted(runtime: Runtime, function: Function, grid: Dim3, block: Dim3, shared: int) -> tuple[Launch, Occupancy]:
    program, machine = function.program, runtime.machine
    if shared > (allowed := _dynamic_shared_allowed(function)):
        reason = f"it asks for {shared:,} bytes of dynamic shared memory, and may have {allowed:,}"
        _refuse(runtime, program, Status.cudaErrorInvalidValue, reason)
    try:
        if function.latest is None or function.latest[0] != (grid, block, shared):
            function.latest = (grid, block, shared), unbound_launch(program, machine, grid, block, shared)
        return function.latest[1]
    except UsageError as error:
        limits = machine.limits
        extents = zip(
            (*grid, *block, math.prod(block)), (*limits.grid, *limits.block, limits.threads_per_block), strict=True
        )
        if not all(0 < extent <= limit for extent, limit in extents):
            status = Status.cudaErrorInvalidConfiguration
        elif _occupancy(machine, program, math.prod(block), shared).refusal:
            status = Status.cudaErrorLaunchOutOfResources
        else:
            status = Status.cudaErrorInvalidValue
        _refuse(runtime, program, status, str(error))


def _refuse(runtime: Runtime, program: Program, status: Status, reason: str) -> NoReturn:
    runtime.problems[f"{program.name} was not launched ({status.name}): {reason}"] += 1
    raise CudaError(status)


def _dynamic_shared_allowed(function: Function) -> int:
    default = default_shared_bytes(function.module.machine) - function.program.static_shared_bytes
    return function.attributes.get(_DYNAMIC_SHARED, max(default, 0))


def _occupancy(machine: Machine, program: Program, threads: int, dynamic_shared_bytes: int) -> Occupancy:
    shared_bytes = program.static_shared_bytes + dynamic_shared_bytes
    return occupancy(
        machine, threads=threads, registers=program.registers, shared_bytes=shared_bytes, barriers=program.barriers
    )


@call("cudaFuncGetAttributes")
def get_attributes(runtime: Runtime, result: Word, kernel: Word) -> None:
    function, machine = runtime.function(kernel), runtime.machine
    program = function.program
    largest = most_threads(machine, program.registers)
    fields = {
        "sharedSizeBytes": program.static_shared_bytes,
        "constSizeBytes": sum(variable.size for variable in program.variables if variable.bank),
        "localSizeBytes": program.stack_bytes,
        "maxThreadsPerBlock": min(largest, program.max_threads or largest),
        "numRegs": program.registers,
        "ptxVersion": program.architecture,
        "binaryVersion": program.architecture,
        "maxDynamicSharedSizeBytes": _dynamic_shared_allowed(function),
        "preferredShmemCarveout": function.attributes.get(_CARVEOUT, -1),
    }
    put_struct(runtime, result, cuda.cudaFuncAttributes, fields)


@call("cudaFuncSetAttribute", "cudaKernelSetAttributeForDevice")
def set_attribute(runtime: Runtime, kernel: Word, attribute: Int, value: Int) -> None:
    function = runtime.function(kernel)
    if attribute == _DYNAMIC_SHARED:
        require(0 <= value <= shared_bytes_per_block(runtime.machine.limits) - function.program.static_shared_bytes)
    function.attributes[attribute] = value


@call("cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig")
def prefer(runtime: Runtime, kernel: Word) -> None:
    runtime.function(kernel)


@call("cudaFuncGetName")
def get_name(runtime: Runtime, result: Word, kernel: Word) -> None:
    runtime.put(result, "Q", runtime.string(runtime.function(kernel).symbol.encode()))


@call("cudaOccupancyMaxActiveBlocksPerMultiprocessor", "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")
def resident_blocks(runtime: Runtime, result: Word, kernel: Word, threads: Int, shared: Word) -> None:
    require(threads > 0)
    function = runtime.function(kernel)
    fits = shared <= _dynamic_shared_allowed(function)
    runtime.put(result, "i", fits and _occupancy(runtime.machine, function.program, threads, shared).blocks_per_sm)


@call("cudaOccupancyAvailableDynamicSMemPerBlock")
def spare_shared_bytes(runtime: Runtime, result: Word, kernel: Word, blocks: Int, threads: Int) -> None:
    require(threads > 0 and blocks > 0)
    function = runtime.function(kernel)
    too_much = bisect.bisect_left(
        range(_dynamic_shared_allowed(function) + 1),
        True,
        key=lambda shared: _occupancy(runtime.machine, function.program, threads, shared).blocks_per_sm < blocks,
    )
    require(too_much)
    runtime.put(result, "Q", too_much - 1)
