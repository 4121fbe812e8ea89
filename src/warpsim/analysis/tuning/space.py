"""The configurations to try: every combination of macros, block and register cap that the constraints allow."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from warpsim.analysis.tuning.formulas import Formula, Names, evaluate
from warpsim.errors import UsageError
from warpsim.execute.launch import Shape

Macro = int | float | str | None
_MOST_COMBINATIONS = 1_000_000
_REGISTER_CAPS = range(16, 256)  # the compiler accepts no fewer
_BLOCK_NAMES = ("block_x", "block_y", "block_z", "threads")
_THREADS = (256, 32, 64, 128, 512, 1024)
# By the problem's dimensions. The first, against which results are compared, is what most kernels are written for.
_USUAL_BLOCKS: dict[int, list[tuple[int, ...]]] = {
    1: [(threads,) for threads in _THREADS],
    2: [(x, threads // x) for x in (32, 8, 16, 64, 128, 256) for threads in _THREADS if threads >= max(x, 64)],
    3: [
        (x, threads // (x * z), z)
        for x in (32, 8, 128)
        for z in (2, 1, 4)
        for threads in (256, 512)
        if threads >= x * z
    ],
}


@dataclass(frozen=True)
class Configuration:
    defines: dict[str, Macro]
    max_registers: int | None
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int


@dataclass(frozen=True, kw_only=True)
class Space:
    problem_size: tuple[int, ...]
    blocks: Iterable[Formula[Shape]] | None
    defines: Mapping[str, Any]
    registers: Iterable[int | None] | None
    where: Formula[bool] | Iterable[Formula[bool]]
    tile: Formula[Shape] | None
    shared_bytes: Formula[int]

    def configurations(self) -> list[Configuration]:
        """In the order given, each once."""
        found = {repr(configuration): configuration for configuration in self._allowed()}
        if not found:
            raise UsageError("no configuration meets the constraints")
        return list(found.values())

    def _allowed(self) -> Iterator[Configuration]:
        macros = {name: _macro_values(name, values) for name, values in self.defines.items()}
        blocks = _USUAL_BLOCKS[len(self.problem_size)] if self.blocks is None else _choices("blocks", self.blocks)
        caps = (
            [None] if self.registers is None else [_register_cap(cap) for cap in _choices("registers", self.registers)]
        )
        constraints = _listed(self.where)
        if (count := math.prod(map(len, (*macros.values(), blocks, caps)))) > _MOST_COMBINATIONS:
            raise UsageError(f"that makes {count:,} combinations, and the limit is {_MOST_COMBINATIONS:,}")
        for *values, formula in itertools.product(*macros.values(), blocks):
            defines: dict[str, Any] = dict(zip(macros, values, strict=True))
            block = _extents(evaluate(formula, defines))
            names = defines | dict(zip(_BLOCK_NAMES, (*(*block, 1, 1)[:3], math.prod(block)), strict=True))
            if all(evaluate(constraint, names) for constraint in constraints):
                launch = self._launch(_whole("a block", block, defines), names)
                yield from (Configuration(defines, cap, *launch) for cap in caps)

    def _launch(self, block: tuple[int, ...], names: Names) -> tuple[tuple[int, ...], tuple[int, ...], int]:
        tile = block if self.tile is None else _whole("a tile", _extents(evaluate(self.tile, names)), names)
        grid = tuple(-(-size // step) for size, step in zip(self.problem_size, (*tile, 1, 1), strict=False))
        (shared_bytes,) = _whole("shared_bytes", [evaluate(self.shared_bytes, names)], names, least=0)
        return grid, block, shared_bytes


def _listed(values: object) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _choices(name: str, values: object) -> list[Any]:
    if not (choices := _listed(values)):
        raise UsageError(f"{name} has no values to try")
    return choices


def _macro_values(name: str, values: object) -> list[Macro]:
    if not isinstance(name, str) or not name.isidentifier() or name in _BLOCK_NAMES:
        raise UsageError(f"{name!r} cannot be the name of a macro to tune")
    plain = [value.item() if hasattr(value, "item") else value for value in _choices(name, values)]
    if not all(isinstance(value, Macro) for value in plain):
        raise UsageError(f"the values of {name} must be numbers or text, not {values!r}")
    return plain


def _register_cap(cap: Any) -> int | None:
    if cap is not None and cap not in _REGISTER_CAPS:
        raise UsageError(f"a register cap is from {_REGISTER_CAPS[0]} to {_REGISTER_CAPS[-1]}, not {cap!r}")
    return None if cap is None else int(cap)


def _extents(shape: object) -> list[Any]:
    extents = _listed(shape)
    if not 1 <= len(extents) <= 3 or not all(isinstance(extent, numbers.Real) for extent in extents):
        raise UsageError(f"a block or a tile is one to three numbers, not {shape!r}")
    return extents


def _whole(what: str, values: Sequence[Any], names: Names, least: int = 1) -> tuple[int, ...]:
    if not all(isinstance(value, numbers.Real) and value % 1 == 0 and not value < least for value in values):
        setting = "".join(f", {name}={value}" for name, value in names.items())
        raise UsageError(f"{what} needs whole numbers from {least} up, not {'x'.join(map(str, values))}{setting}")
    return tuple(map(int, values))
