"""CUDA C++ to a cubin."""

from __future__ import annotations

import os
from collections.abc import Sequence

from cuda.bindings import nvrtc

from warpsim.errors import CompileError
from warpsim.toolchain import headers
from warpsim.toolchain.source import Source


def compile_cuda(source: Source, target: str, expressions: Sequence[str]) -> tuple[bytes, list[str]]:
    """The cubin, and the symbol that each name expression (such as `axpy<float>`) stands for."""
    stand_ins = headers.stand_ins()
    texts, names = [text.encode() for text in stand_ins.values()], [name.encode() for name in stand_ins]
    _, program = nvrtc.nvrtcCreateProgram(source.text, os.fsencode(source.path), len(names), texts, names)
    try:
        for expression in expressions:
            nvrtc.nvrtcAddNameExpression(program, expression.encode())
        options = [f"-arch={target}", "-lineinfo", "-default-device", *source.options, f"-I{source.path.parent}"]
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
