"""CUDA C++ to a cubin."""

from __future__ import annotations

import codecs
import os
from collections.abc import Sequence

from cuda.bindings import nvrtc

from warpsim.errors import CompileError
from warpsim.toolchain import headers
from warpsim.toolchain.host_code import without_host_functions
from warpsim.toolchain.source import Header, Source


def compile_cuda(source: Source, target: str, expressions: Sequence[str]) -> tuple[bytes, list[str]]:
    """The cubin, and the symbol that each name expression (such as `axpy<float>`) stands for."""
    own = source.headers()
    marked = [header for header in own if header.text.startswith(codecs.BOM_UTF8)]
    in_memory = {name.encode(): text.encode() for name, text in headers.stand_ins().items()}
    for header in own:
        in_memory.pop(os.fsencode(header.name), None)  # the user's own "limits.h" wins
    in_memory |= {os.fsencode(header.name): _without_mark(header) for header in marked}
    text = without_host_functions(source.text, b"\n".join(header.text for header in own))
    _, program = nvrtc.nvrtcCreateProgram(
        text, os.fsencode(source.path), len(in_memory), list(in_memory.values()), list(in_memory)
    )
    try:
        for expression in expressions:
            nvrtc.nvrtcAddNameExpression(program, expression.encode())
        folders = [f"-I{file.parent}" for file in (source.path, *(header.path for header in marked))]
        options = [f"-arch={target}", "-lineinfo", "-default-device", "-w", *source.options, *folders]
        encoded = [os.fsencode(option) for option in (*options, *headers.options())]
        (status,) = nvrtc.nvrtcCompileProgram(program, len(encoded), encoded)
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            log = bytes(nvrtc.nvrtcGetProgramLogSize(program)[1] + 1)
            nvrtc.nvrtcGetProgramLog(program, log)
            raise CompileError(log.decode(errors="replace").strip("\0\n ") or status.name)
        cubin = bytes(nvrtc.nvrtcGetCUBINSize(program)[1])
        nvrtc.nvrtcGetCUBIN(program, cubin)
        return cubin, [nvrtc.nvrtcGetLoweredName(program, name.encode())[1].decode() for name in expressions]
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _without_mark(header: Header) -> bytes:
    """NVRTC takes a byte order mark in a header for code."""
    return b'#line 1 "%s"\n%s' % (os.fsencode(header.path), header.text.removeprefix(codecs.BOM_UTF8))
