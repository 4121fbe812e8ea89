"""Source to a cubin, through the disk cache."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from warpsim import cache
from warpsim.toolchain import headers, packages
from warpsim.toolchain.source import Source

MOST_REGISTERS = 255  # of a thread, unless the compiler is given a lower cap
_FIRST_WITH_OWN_FEATURES = 90  # sm_90a and later have instructions that only that chip runs


class Compiled(msgspec.Struct, frozen=True):
    cubin: bytes
    symbols: list[str]  # one for each name expression


def target_name(architecture: int) -> str:
    """What follows `sm_` and `compute_`."""
    return f"{architecture}{'a' if architecture >= _FIRST_WITH_OWN_FEATURES else ''}"


def compile_cubin(
    source: str | Path,
    architecture: int = 90,
    *,
    defines: Mapping[str, object] | None = None,
    options: Sequence[str] = (),
) -> bytes:
    """Compile CUDA C++ or PTX. A `str` is source text and a `Path` is a file."""
    return compile_source(Source.of(source, defines, options), architecture).cubin


def compile_source(source: Source, architecture: int, expressions: Sequence[str] = ()) -> Compiled:
    target = f"sm_{target_name(architecture)}"
    fingerprint = source.fingerprint()
    if fingerprint is None:
        return _compile(source, target, expressions)
    tools = (packages.version("nvidia-cuda-nvrtc"), packages.version("nvidia-nvjitlink"), *headers.fingerprint())
    key = cache.key(cache.source_digest(Path(__file__).parent), *tools, target, tuple(expressions), *fingerprint)
    stored = cache.remember(key, lambda: msgspec.msgpack.encode(_compile(source, target, expressions)))
    return msgspec.msgpack.decode(stored, type=Compiled)


def _compile(source: Source, target: str, expressions: Sequence[str]) -> Compiled:
    # Imported here because loading NVIDIA's libraries takes longer than a whole cached compilation.
    if source.is_ptx:
        from warpsim.toolchain.jitlink import assemble_ptx

        return Compiled(assemble_ptx(source, target), [])
    from warpsim.toolchain.nvrtc import compile_cuda

    return Compiled(*compile_cuda(source, target, expressions))
