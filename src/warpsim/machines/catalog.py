"""Finding a machine by name or path, and reading its file on top of the files that it extends."""

from __future__ import annotations

import difflib
import functools
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

import msgspec

from warpsim.errors import UsageError
from warpsim.files import read_input
from warpsim.machines.checks import Table, checked
from warpsim.machines.schema import Machine

FORMAT = 1
PRODUCTS = Path(__file__).parent / "products"
ARCHITECTURES = Path(__file__).parent / "architectures"
EXAMPLES = Path(__file__).parent / "examples"
_MOST_BYTES = 1 << 20
_BRANDS = re.compile(r"nvidia|geforce|tesla|quadro|amd|radeon|ryzen|rx(?=vega)|rtx(?=a\d)")


@runtime_checkable
class HasMachine(Protocol):
    """Such as what `warpsim.device` gives."""

    machine: Machine


MachineLike = str | os.PathLike[str] | Machine | HasMachine


def gpu(name: MachineLike = "h100", *, overrides: Mapping[str, object] | None = None) -> Machine:
    """The machine with this name or TOML file, with `overrides` such as `{"l2.size_kb": 4096}` applied."""
    if isinstance(name, Machine):
        machine = name
    elif isinstance(name, HasMachine):
        machine = name.machine
    elif not isinstance(name, str | os.PathLike):
        raise UsageError(f"a GPU is a name, the path of a TOML file or a Machine, not {name!r}")
    elif _is_path(name):
        machine = _load(Path(name))
    else:
        machine = _built_in(_find(str(name), PRODUCTS, EXAMPLES))
    if not overrides:
        return machine
    if not isinstance(overrides, Mapping):
        raise UsageError(f"overrides must be a dictionary, such as {{'sm_count': 66}}, not {overrides!r}")
    table = _unmeasured(msgspec.to_builtins(machine))
    for key, value in overrides.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        table = _merged(table, msgspec.to_builtins(value, enc_hook=_plain_number))
    return checked(table, f"overrides of {machine.name}")


def built_in() -> list[Machine]:
    """Every product: NVIDIA's by compute capability, then the others."""
    machines = [_built_in(path) for path in PRODUCTS.glob("*.toml")]
    return sorted(machines, key=lambda machine: (machine.compute_capability or 1000, machine.name))


def _plain_number(value: object) -> object:
    """NumPy's scalars, as a sweep produces them. Anything else is left for the schema to refuse by key."""
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _is_path(name: str | os.PathLike[str]) -> bool:
    return not isinstance(name, str) or name.lower().endswith(".toml") or os.sep in name


@functools.cache
def _find(name: str, *folders: Path) -> Path:
    files = {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}
    spelling = _BRANDS.sub("", re.sub(r"[\W_]", "", name.lower())).replace("threadripper", "tr")
    for stem in (name, spelling, f"rtx{spelling}", f"gtx{spelling}"):
        if stem in files:
            return files[stem]
    for path in files.values():
        if spelling in _read(path).get("aliases", ()):
            return path
    close = [stem for stem in files if spelling.startswith(stem)] or difflib.get_close_matches(spelling, files, n=1)
    hint = f" (the nearest is {close[0]})" if close else ""
    raise UsageError(f"unknown GPU {name!r}{hint}; give a .toml file or one of: {' '.join(files)}")


@functools.cache
def _built_in(path: Path) -> Machine:
    return _load(path)


def _load(path: Path) -> Machine:
    return checked(_resolved(path, ()), str(path))


def _read(path: Path) -> Table:
    try:
        table = tomllib.loads(read_input(path, _MOST_BYTES).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    if (version := table.pop("format", FORMAT)) != FORMAT:
        raise UsageError(f"{path} has format {version!r}, and this warpsim reads only the number {FORMAT} there")
    return table


def _resolved(path: Path, descendants: tuple[Path, ...]) -> Table:
    """A file's keys on top of its ancestors'."""
    table = {"name": path.stem} | _read(path)
    if path.resolve() in descendants:
        raise UsageError(f"{path} extends itself")
    table.pop("aliases", None)
    parent, removed = table.pop("extends", None), table.pop("remove", [])
    if not isinstance(parent, str | None):
        raise UsageError(f"{path}: extends must be the name of a machine or a file, not {parent!r}")
    if not isinstance(removed, list):
        raise UsageError(f"{path}: remove must be a list of keys, not {removed!r}")
    inherited: Table = {}
    if parent is not None:
        source = path.parent / parent if _is_path(parent) else _find(parent, PRODUCTS, ARCHITECTURES, EXAMPLES)
        inherited = _unmeasured(_resolved(source, (*descendants, path.resolve())))
    for key in ("title", "marketed_cores"):  # these describe the parent's card alone
        inherited.pop(key, None)
    for key in removed:
        _remove(inherited, str(key), path)
    return _merged(inherited, table)


def _unmeasured(table: Table) -> Table:
    """The error that was measured on a card does not hold for a changed one."""
    return table | {"fidelity": "native"} if table.get("fidelity") == "validated" else table


def _remove(table: Table, key: str, path: Path) -> None:
    *sections, last = key.split(".")
    try:
        del functools.reduce(lambda inner, section: inner[section], sections, table)[last]
    except (KeyError, TypeError):
        raise UsageError(f"{path}: cannot remove {key}, which it does not inherit") from None


def _merged(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
