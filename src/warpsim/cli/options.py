"""The options that several commands share."""

from __future__ import annotations

import contextlib
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from warpsim.errors import UsageError

if TYPE_CHECKING:
    from warpsim.machines.schema import Machine

Gpu = Annotated[str, Option("--gpu", metavar="NAME", help="A name from `warpsim gpus`, or a TOML file.")]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the machine, as in sm_count=66.")
]
Json = Annotated[bool, Option("--json", help="Print JSON instead of text.")]

File = Annotated[Path | None, Argument(metavar="FILE", help="CUDA source, PTX, a cubin, or a binary that holds some.")]
Arguments = Annotated[
    list[str] | None,
    Argument(metavar="ARGUMENT", help="By position or name: n=1024 x=rand:1024 y=zeros:32x32 index=@index.npy"),
]
KernelName = Annotated[str | None, Option("--kernel", "-k", metavar="NAME", help="Needed if the file has several.")]
Grid = Annotated[str | None, Option("--grid", "-g", metavar="XxYxZ", help="Blocks in the grid, as in 64x64.")]
Block = Annotated[str | None, Option("--block", "-b", metavar="XxYxZ", help="Threads in a block, as in 256.")]
SharedBytes = Annotated[int, Option("--shared-bytes", min=0, help="Dynamic shared memory of a block.")]
Symbols = Annotated[
    list[str] | None, Option("--symbol", metavar="NAME=VALUE", help="Set a __constant__ or __device__ variable.")
]
Defines = Annotated[list[str] | None, Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")]
Includes = Annotated[list[Path] | None, Option("-I", metavar="FOLDER", help="Search a folder for headers.")]
CompilerOptions = Annotated[
    list[str] | None, Option("-X", metavar="OPTION", help="Pass an option to the compiler, as in -X --use_fast_math.")
]
Check = Annotated[bool, Option("--check", help="Fail on a data race.")]
MaxInstructions = Annotated[int | None, Option(min=1, help="Stop a runaway kernel after this many warp instructions.")]
Example = Annotated[str | None, Option(metavar="NAME", help="Use a bundled kernel and launch: saxpy or transpose.")]


def machine(gpu: str, overrides: list[str] | None = None) -> Machine:
    """The machine that `--gpu` and `--set` describe."""
    from warpsim.machines import catalog

    return catalog.gpu(gpu, overrides={key: _value(text) for key, text in pairs("--set", overrides).items()})


def compiler_flags(
    defines: list[str] | None, includes: list[Path] | None, compiler_options: list[str] | None
) -> list[str]:
    return [*(f"-D{d}" for d in defines or ()), *(f"-I{i}" for i in includes or ()), *(compiler_options or ())]


def pairs(option: str, items: list[str] | None) -> dict[str, str]:
    for item in items or ():
        if "=" not in item:
            raise UsageError(f"{option} takes NAME=VALUE, not {item!r}")
    return dict(item.split("=", 1) for item in items or ())


def _value(text: str) -> object:
    """A value as a machine file would spell it; a string may go without its quotes."""
    with contextlib.suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text
