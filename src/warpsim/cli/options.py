"""The options that several commands share."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from warpsim.errors import UsageError

if TYPE_CHECKING:
    from warpsim.machines.schema import Machine

ALL_GPUS = "all"

Gpu = Annotated[
    str,
    Option(
        "--gpu", metavar="NAME", help="A name from `warpsim gpus`, or a TOML file; for profile also t4,a100 or all."
    ),
]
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
Defines = Annotated[list[str] | None, Option("-D", metavar="NAME[=VALUE]", help="Define a macro.")]
Includes = Annotated[list[Path] | None, Option("-I", metavar="FOLDER", help="Search a folder for headers.")]
CompilerOptions = Annotated[
    list[str] | None, Option("-X", metavar="OPTION", help="Pass an option to the compiler, as in -X --use_fast_math.")
]
Exact = Annotated[bool, Option("--exact", help="Simulate every block instead of a sample.")]
Caches = Annotated[
    Literal["cold", "warm"] | None, Option(help="The caches at the start of a launch. A lone kernel's are cold.")
]
Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Also save the result as JSON.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter. Typer sees its fields in that place."""
    parameters = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if dataclasses.is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group, eval_str=True).parameters for name, group in groups.items()}
    flat = [member for name, each in parameters.items() for member in members.get(name, {name: each}).values()]

    def ungrouped(**values: object) -> None:
        filled = {
            name: group(**{field: values.pop(field) for field in members[name]}) for name, group in groups.items()
        }
        command(**values, **filled)

    ungrouped.__name__, ungrouped.__doc__ = command.__name__, command.__doc__
    ungrouped.__annotations__ = {each.name: each.annotation for each in flat}
    vars(ungrouped)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    return ungrouped


def machine(gpu: str, overrides: list[str] | None = None) -> Machine:
    """The machine that `--gpu` and `--set` describe."""
    from warpsim.machines import catalog

    return catalog.gpu(gpu, overrides={key: _value(text) for key, text in pairs("--set", overrides).items()})


def gpu_names(gpu: str) -> list[str]:
    """`--gpu` as a list, where a command takes `t4,a100` or `all`."""
    from warpsim.machines import catalog

    if gpu == ALL_GPUS:
        return [each.name for each in catalog.built_in() if each.compute_capability]
    return [gpu] if os.path.isfile(gpu) else [name.strip() for name in gpu.split(",")]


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
