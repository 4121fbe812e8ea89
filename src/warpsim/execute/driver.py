"""What the driver puts in constant bank 0 besides the parameters, for each generation of code."""

from __future__ import annotations

import struct
from dataclasses import dataclass

from warpsim.execute.launch import Launch
from warpsim.execute.memory.regions import LOCAL_WINDOW, SHARED_WINDOW

STACK_ALIGNMENT = 16
DYNAMIC_SHARED_ALIGNMENT = 16


@dataclass(frozen=True)
class Layout:
    """Offsets in the bank, read from what the compiler emits for each special register and address conversion."""

    block_shape: int
    grid_shape: int
    shared_window: int
    local_window: int
    stack_top: int
    dynamic_shared_bytes: int
    constant_windows: int  # the generic address of bank 0
    environment: int  # %envreg0; registers 1 and 2 point at the workspace of a grid-wide barrier
    sm_count: int
    reserved_shared_bytes: int  # which precede the kernel's own


_LAYOUTS = {
    75: Layout(0x0, 0xC, 0x18, 0x20, 0x28, 0x2C, 0x40, 0x88, 0x10C, 0),
    90: Layout(0x0, 0xC, 0x18, 0x20, 0x28, 0x2C, 0xC0, 0x40, 0x10C, 1024),
    100: Layout(0x360, 0x370, 0x2F0, 0x2F8, 0x37C, 0x2AC, 0x110, 0x250, 0x2D0, 1024),
}


def layout_of(architecture: int) -> Layout:
    return _LAYOUTS[max((first for first in _LAYOUTS if first <= architecture), default=min(_LAYOUTS))]


def round_up(size: int, alignment: int) -> int:
    return size + -size % alignment


def stack_bytes(launch: Launch) -> int:
    return round_up(launch.program.stack_bytes, STACK_ALIGNMENT)


def shared_range(launch: Launch) -> range:
    """The offsets in shared memory that a block may touch."""
    start, static = layout_of(launch.program.architecture).reserved_shared_bytes, launch.program.static_shared_bytes
    size = round_up(static, DYNAMIC_SHARED_ALIGNMENT) + launch.shared_bytes if launch.shared_bytes else static
    return range(0, start + size)


def fill_bank(bank: memoryview, launch: Launch, bank_address: int, workspace: int) -> None:
    layout = layout_of(launch.program.architecture)
    struct.pack_into("<3I", bank, layout.block_shape, *launch.block)
    struct.pack_into("<3I", bank, layout.grid_shape, *launch.grid)
    struct.pack_into("<Q", bank, layout.shared_window, SHARED_WINDOW << 32)
    struct.pack_into("<Q", bank, layout.local_window, LOCAL_WINDOW << 32)
    struct.pack_into("<I", bank, layout.stack_top, stack_bytes(launch))
    struct.pack_into("<I", bank, layout.dynamic_shared_bytes, launch.shared_bytes)
    struct.pack_into("<Q", bank, layout.constant_windows, bank_address)
    struct.pack_into("<2I", bank, layout.environment + 4, workspace >> 32, workspace & 0xFFFFFFFF)
    struct.pack_into("<I", bank, layout.sm_count, launch.sm_count)
