"""A cubin as a mapping from each kernel's symbol to its `Program`."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from warpsim import cache
from warpsim.errors import UnsupportedError, UsageError
from warpsim.sass.program import Program
from warpsim.toolchain import binaries, packages

if TYPE_CHECKING:
    from warpsim.sass.elf import Elf

OLDEST_ARCHITECTURE = 75
_SMALL_BYTES = 1 << 20

T = TypeVar("T")


class _Contents(msgspec.Struct):
    architecture: int
    kernels: list[str]


class Cubin(Mapping[str, Program]):
    """Decodes a kernel when it is first asked for, and keeps it in the disk cache."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._key = cache.key(_decoder_version(), data)
        self._programs: dict[str, Program] = {}
        contents = self._cached(None, _Contents, self._list_contents)
        self.architecture = contents.architecture
        self._kernels = contents.kernels

    def __getitem__(self, symbol: str) -> Program:
        if symbol not in self._kernels:
            raise KeyError(symbol)
        if symbol not in self._programs:
            self._programs[symbol] = self._cached(symbol, Program, lambda elf: self._decode(elf, symbol))
        return self._programs[symbol]

    def __contains__(self, symbol: object) -> bool:
        return symbol in self._kernels

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    @staticmethod
    def _list_contents(elf: Elf) -> _Contents:
        return _Contents(elf.architecture, sorted(s.name for s in elf.symbols if s.is_kernel and s.section))

    def _decode(self, elf: Elf, symbol: str) -> Program:
        from warpsim.sass.decode import decode

        if elf.architecture < OLDEST_ARCHITECTURE:
            raise UnsupportedError(f"the cubin is for sm_{elf.architecture}; NVIDIA's disassembler starts at sm_75")
        if not elf.is_linked:
            raise UnsupportedError("the cubin is relocatable device code: link it first, or compile without -rdc")
        # Starting the disassembler is slow, so one listing serves all the kernels of a small cubin.
        calls_outside = sum(name.startswith(".text.") for name in elf.sections) > len(self)
        alone = len(self.data) > _SMALL_BYTES and not calls_outside
        index = [entry.name for entry in elf.symbols].index(symbol) if alone else None
        return decode(elf, binaries.disassemble(self.data, index), symbol)

    def _cached(self, symbol: str | None, kind: type[T], read: Callable[[Elf], T]) -> T:
        def compute() -> bytes:
            # Imported here because importing pyelftools takes longer than a cached load.
            from elftools.common.exceptions import ELFError
            from elftools.construct import ConstructError

            from warpsim.sass.elf import Elf

            damage = (ELFError, ConstructError, struct.error, ValueError, LookupError, OverflowError)
            try:
                return msgspec.msgpack.encode(read(Elf(self.data)))
            except damage as error:
                raise UsageError(f"not a readable cubin: {error}") from error

        return msgspec.msgpack.decode(cache.remember(cache.key(self._key, symbol), compute), type=kind)


@functools.cache
def _decoder_version() -> str:
    return cache.key(cache.source_digest(Path(__file__).parent), packages.version(binaries.DISASSEMBLER))
