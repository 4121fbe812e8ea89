"""The launch that a command line describes."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from warpsim.api.kernel import Kernel, program_of
from warpsim.api.module import load
from warpsim.cli import options, specs
from warpsim.errors import UsageError
from warpsim.machines.schema import Machine

_EXAMPLES_FOLDER = Path(__file__).parent.parent / "examples"
_EXAMPLES = {  # grid, block, arguments
    "saxpy": ("4096", "256", ["n=1048576", "a=2", "x=rand:1048576", "y=rand:1048576"]),
    "transpose": ("32x32", "32x8", ["out=zeros:1024x1024", "in=rand:1024x1024", "n=1024"]),
}


@dataclass(frozen=True)
class Request:
    """As typed."""

    file: Path | None
    arguments: list[str] | None
    kernel: str | None
    grid: str | None
    block: str | None
    symbols: list[str] | None
    defines: list[str] | None
    includes: list[Path] | None
    compiler_options: list[str] | None
    example: str | None

    def resolve(self, machine: Machine) -> Job:
        file, grid, block, arguments = self._launch()
        if grid is None or block is None:
            raise UsageError("give the launch's shape, as in --grid 4096 --block 256")
        shapes = specs.parse_shape(grid), specs.parse_shape(block)
        kernel = load_kernel(file, self.kernel, self.defines, self.includes, self.compiler_options, machine)
        symbols = {
            name: specs.parse_value(name, text) for name, text in options.pairs("--symbol", self.symbols).items()
        }
        return Job(kernel, *shapes, specs.parse_arguments(program_of(kernel, machine), arguments), symbols)

    def _launch(self) -> tuple[Path, str | None, str | None, list[str]]:
        if (self.file is None) == (self.example is None):
            raise UsageError(f"give either a file or --example with one of {', '.join(_EXAMPLES)}")
        if self.file is not None:
            return self.file, self.grid, self.block, self.arguments or []
        if self.example not in _EXAMPLES:
            raise UsageError(f"there is no example {self.example!r}; there are {', '.join(_EXAMPLES)}")
        grid, block, arguments = _EXAMPLES[self.example]
        return _EXAMPLES_FOLDER / f"{self.example}.cu", self.grid or grid, self.block or block, arguments


@dataclass(frozen=True)
class Job:
    """Compiled and parsed."""

    kernel: Kernel
    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: dict[str, object]
    symbols: dict[str, object]

    @property
    def values(self) -> list[object]:
        return list(self.arguments.values())


def load_kernel(
    file: Path,
    name: str | None,
    defines: list[str] | None,
    includes: list[Path] | None,
    compiler_options: list[str] | None,
    machine: Machine,
) -> Kernel:
    module = load(file, options=options.compiler_flags(defines, includes, compiler_options), gpu=machine)
    names = list(module) if name is None else [name]
    if len(names) != 1:
        raise UsageError(f"choose a kernel with --kernel. {module}")
    return module[names[0]]
