"""The C source of the stand-in runtime: its fixed part, and a forwarding function for each name that CUDA's has."""

from __future__ import annotations

import io
from functools import cache
from pathlib import Path

from warpsim import cache as disk
from warpsim.hosts.programs import process
from warpsim.hosts.programs.calls import CALLS
from warpsim.hosts.programs.calls.table import PARAMETER_TYPES, Call
from warpsim.toolchain import packages

_RUNTIME = "nvidia-cuda-runtime"
_WRITTEN_IN_C = ("__cudaPushCallConfiguration", "__cudaPopCallConfiguration")
_EXIT_UNSUPPORTED = 4


@cache
def exported_names() -> list[str]:
    """The functions of NVIDIA's runtime. A call is known by its place in this list."""

    def read() -> bytes:
        from elftools.elf.elffile import ELFFile
        from elftools.elf.sections import SymbolTableSection

        library = next((packages.cuda_home(_RUNTIME) / "lib").glob("libcudart.so.*"))
        table = ELFFile(io.BytesIO(library.read_bytes())).get_section_by_name(".dynsym")
        assert isinstance(table, SymbolTableSection)
        return " ".join(s.name for s in table.iter_symbols() if s.name.startswith(("cuda", "__cuda"))).encode()

    names = disk.remember(disk.key("runtime exports", packages.version(_RUNTIME)), read).decode().split()
    return sorted({*names, *CALLS} - {*_WRITTEN_IN_C})


def call_named(name: str) -> Call | None:
    """The suffixes mark calls that use a default stream for each thread, which makes no difference here."""
    return CALLS.get(name.removesuffix("_ptsz").removesuffix("_ptds"))


def source() -> str:
    constants = {
        **{order.name: order.value for order in process.Order},
        "DESCRIPTORS": f'"{process.DESCRIPTORS}"',
        "REQUEST_WORDS": process.REQUEST_WORDS,
        "STRUCT_SIZES": ", ".join(f"sizeof(struct {name})" for name in process.SIZED_STRUCTS),
        "UNREGISTER": exported_names().index("__cudaUnregisterFatBinary"),
        "EXIT_UNSUPPORTED": _EXIT_UNSUPPORTED,
    }
    return "\n".join(
        [
            *(f"#define {name} {value}" for name, value in constants.items()),
            Path(__file__).with_suffix(".c").read_text(),
            *(_forwarder(number, name) for number, name in enumerate(exported_names())),
        ]
    )


def _forwarder(number: int, name: str) -> str:
    """Weak, so that a program may bring its own."""
    call = call_named(name)
    types = [PARAMETER_TYPES[kind] for kind in (call.parameters if call else ())]
    parameters = ", ".join(f"{kind.c_name} p{i}" for i, kind in enumerate(types)) or "void"
    words = "".join(f", p{i}{member}" for i, kind in enumerate(types) for member in kind.members)
    body = f"return forward((Word[REQUEST_WORDS]){{{number}, 0{words}}});"
    return f"__attribute__((weak)) Word {name}({parameters}) {{ {body} }}"
