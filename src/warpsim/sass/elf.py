"""The container of a cubin: sections, symbols, relocations and NVIDIA's attributes."""

from __future__ import annotations

import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

_ENTRY_FLAG = 0x10  # in st_other
_SIZED_FORMAT = 4  # other attributes keep their value in the header
_SYMBOL_BYTES, _OTHER_OFFSET = 24, 5


class Attribute(IntEnum):
    """The records of `.nv.info` sections that matter here."""

    MAX_THREADS = 0x05
    PARAMETER_BANK = 0x0A
    REQUIRED_BLOCK = 0x10
    FRAME_BYTES = 0x11
    STACK_BYTES = 0x12
    PARAMETER = 0x17
    REGISTERS = 0x2F
    CLUSTER = 0x3D
    LARGE_PARAMETER = 0x45
    BARRIERS = 0x4C


@dataclass(frozen=True)
class Symbol:
    name: str
    section: str | None  # None: defined elsewhere
    value: int
    size: int
    kind: str  # "STT_FUNC", "STT_OBJECT"
    is_kernel: bool


class Elf:
    def __init__(self, data: bytes) -> None:
        self._data = data
        file = ELFFile(io.BytesIO(data))
        if file["e_machine"] != "EM_CUDA":
            raise ValueError("it holds no GPU code")
        old_layout = file["e_ident"]["EI_ABIVERSION"] < 8
        self.architecture: int = file["e_flags"] >> (0 if old_layout else 8) & 0xFF
        self.is_linked: bool = file["e_type"] == "ET_EXEC"
        self._version = file["e_version"]
        ordered = list(file.iter_sections())
        self.sections = {section.name: section for section in ordered}
        table = self.sections[".symtab"]
        if not isinstance(table, SymbolTableSection) or table["sh_entsize"] != _SYMBOL_BYTES:
            raise ValueError("it has no symbol table")
        others = self.contents(".symtab")[_OTHER_OFFSET::_SYMBOL_BYTES]  # pyelftools drops NVIDIA's bits
        self.symbols = [
            Symbol(
                entry.name,
                ordered[entry["st_shndx"]].name if isinstance(entry["st_shndx"], int) else None,
                entry["st_value"],
                entry["st_size"],
                entry["st_info"]["type"],
                entry["st_info"]["type"] == "STT_FUNC" and bool(other & _ENTRY_FLAG),
            )
            for entry, other in zip(table.iter_symbols(), others, strict=True)
        ]

    @property
    def compiler(self) -> str:
        if release := re.search(rb"release [\d.]+, V([\d.]+)", self.contents(".note.nv.tkinfo")):
            return f"CUDA {release[1].decode()}"
        return f"CUDA {self._version // 10}.{self._version % 10}" if isinstance(self._version, int) else ""

    def size(self, section: str) -> int:
        return self.sections[section]["sh_size"] if section in self.sections else 0

    def contents(self, section: str) -> bytes:
        """Empty for a section that is missing or all zeros."""
        if section not in self.sections or self.sections[section]["sh_type"] == "SHT_NOBITS":
            return b""
        start, size = self.sections[section]["sh_offset"], self.size(section)
        if start + size > len(self._data):
            raise ValueError(f"section {section} is cut short")
        return self._data[start : start + size]

    def relocations(self, section: str) -> Iterator[tuple[int, Symbol, int]]:
        """The offset, symbol and addend of each address to be filled in."""
        for prefix in (".rel", ".rela"):
            table = self.sections.get(prefix + section)
            for entry in table.iter_relocations() if isinstance(table, RelocationSection) else ():
                offset = entry["r_offset"]
                in_place = int.from_bytes(self.contents(section)[offset : offset + 8], "little", signed=True)
                yield offset, self.symbols[entry["r_info_sym"]], entry["r_addend"] if entry.is_RELA() else in_place

    def attributes(self, section: str) -> defaultdict[int, list[bytes]]:
        data, position = self.contents(section), 0
        found = defaultdict(list)
        while position < len(data):
            layout, attribute, size = struct.unpack_from("<BBH", data, position)
            position += 4
            if layout == _SIZED_FORMAT:
                found[attribute].append(data[position : position + size])
                position += size
            else:
                found[attribute].append(data[position - 2 : position])
        return found
