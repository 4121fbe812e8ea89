"""The user's line for code that Triton inlined from its own library, such as `tl.sum`.

The cubin names only the innermost line. The lines that called it are in the comments of the PTX.
"""

from __future__ import annotations

import re
from pathlib import Path

from msgspec.structs import replace

from warpsim.sass import listing
from warpsim.sass.program import Program, SourceLine
from warpsim.toolchain import binaries

_FILE = re.compile(r'^\s*\.file\s+\d+\s+"(.*)"', re.MULTILINE)
_PLACE = re.compile(r"(?://|@\[) ([^\[\]:]+):(\d+)")


def with_callers_lines(program: Program, cubin: bytes, ptx: str) -> Program:
    if not any(i.source and listing.is_library(i.source.file) for i in program.instructions):
        return program
    files = {
        Path(file).name: file for file in map(listing.unescaped, _FILE.findall(ptx)) if not listing.is_library(file)
    }
    callers: list[SourceLine | None] = [None]  # for each line of the PTX
    for line in ptx.split("\n"):
        places = _PLACE.findall(line) if line.lstrip().startswith(".loc\t") else ()
        own = (SourceLine(files[name], int(number)) for name, number in places if name in files)
        callers.append(next(own, callers[-1]))
    section = listing.split_sections(binaries.disassemble(cubin, lines_of_ptx=True))[f".text.{program.symbol}"]
    instructions = list(program.instructions)
    for index, (_, in_ptx) in enumerate(listing.parse_section(section).statements[: len(instructions)]):
        source = instructions[index].source
        if in_ptx and source and listing.is_library(source.file):
            instructions[index] = replace(instructions[index], source=callers[in_ptx.line] or source)
    return replace(program, instructions=tuple(instructions))
