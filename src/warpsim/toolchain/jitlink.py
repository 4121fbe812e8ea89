"""PTX to a cubin."""

from __future__ import annotations

from cuda.bindings import nvjitlink

from warpsim.errors import CompileError
from warpsim.toolchain.source import Source


def assemble_ptx(source: Source, target: str) -> bytes:
    if b".version" not in source.text:
        raise CompileError(f"{source.path.name} is not PTX: it has no .version line")
    options = [f"-arch={target}", "-lineinfo", *(option for option in source.options if option[:2] not in ("-D", "-I"))]
    try:
        linker = nvjitlink.create(len(options), options)
    except nvjitlink.nvJitLinkError as error:
        raise CompileError(f"the PTX assembler refuses the options {' '.join(options)}: {error}") from None
    try:
        text = (
            source.text.decode("ascii", errors="ignore").encode() + b"\0"
        )  # the assembler refuses accents in comments
        nvjitlink.add_data(linker, nvjitlink.InputType.PTX, text, len(text), source.path.name)
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        return bytes(cubin)
    except nvjitlink.nvJitLinkError as error:
        log = bytearray(nvjitlink.get_error_log_size(linker) + 1)
        nvjitlink.get_error_log(linker, log)
        raise CompileError(log.decode(errors="replace").strip("\0\n ") or str(error)) from None
    finally:
        nvjitlink.destroy(linker)
