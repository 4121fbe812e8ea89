"""`warpsim tune`."""

from __future__ import annotations

import contextlib
import re
import signal
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from warpsim.cli import options
from warpsim.cli.progress import progress_line, then_printing
from warpsim.cli.request import KernelOptions
from warpsim.errors import CompileError, UsageError
from warpsim.files import write_output

if TYPE_CHECKING:
    from warpsim.analysis.tuning.space import Space
    from warpsim.api.kernel import Kernel
    from warpsim.machines.schema import Machine

_TIMES = re.compile(r"(?<=[0-9])x(?=[0-9])")
_PLAIN_SHAPE = re.compile(r"[0-9x,]+")
_OUTER_COMMA = re.compile(r",(?![^(<]*[)>])")


@options.grouped
def tune(
    file: Annotated[Path, Argument(metavar="FILE", help="CUDA source; for blocks alone, also PTX or a cubin.")],
    arguments: options.Arguments = None,
    *,
    size: Annotated[str, Option("--size", "-s", metavar="XxYxZ", help="The problem that the grid must cover.")],
    blocks: Annotated[
        list[str] | None,
        Option("--block", "-b", metavar="SHAPE", help="A block to try, such as 32x8 or 'BM/4, BN/4'. Repeat it."),
    ] = None,
    registers: Annotated[str | None, Option(metavar="N,N", help="Register caps to try, as in none,64,128.")] = None,
    where: Annotated[
        list[str] | None, Option(metavar="FORMULA", help="A constraint, such as 'BM * BN <= 64 * threads'.")
    ] = None,
    tile: Annotated[
        str | None, Option(metavar="SHAPE", help="What one block covers, if not its own shape: 'BN, BM'.")
    ] = None,
    shared_bytes: Annotated[str, Option(metavar="FORMULA", help="Dynamic shared memory: '4 * threads'.")] = "0",
    code: KernelOptions,
    caches: options.Caches = None,
    tolerance: Annotated[float | None, Option(help="How far floats may differ between configurations.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="NAME", help="An array whose results may differ.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the sweep on a Dask cluster.")] = None,
    output: options.Output = None,
    json: options.Json = False,
) -> None:
    """Find the fastest block, macros (-D TILE=8,16,32) and register cap for a kernel."""
    from warpsim.analysis.tuning.space import Space
    from warpsim.api import tuning
    from warpsim.api.arguments import dimensions
    from warpsim.cli import specs
    from warpsim.cli.cluster import cluster

    machine, extents = code.machine(), specs.parse_shape(size)
    space = Space(
        problem_size=dimensions("--size", extents)[: len(extents)],
        blocks=[_shape_formula(block) for block in blocks] if blocks else None,
        defines=dict(map(_macro, code.defines or ())),
        registers=None if registers is None else [_cap(cap) for cap in registers.split(",")],
        where=where or (),
        tile=None if tile is None else _shape_formula(tile),
        shared_bytes=shared_bytes,
    )
    with (
        _stopping_workers_on_interrupt(),
        progress_line() as progress,
        contextlib.nullcontext() if scheduler is None else cluster(scheduler) as executor,
    ):
        progress("compiling", 0)
        kernel = _first_that_compiles(file, code, space, machine)
        values, symbols = code.values(kernel, machine, arguments or [])
        result = tuning.tune(
            kernel,
            args=list(values.values()),
            **vars(space),
            symbols=symbols,
            gpu=machine,
            caches=caches or "cold",
            tolerance=tolerance,
            ignore=ignore or (),
            executor=executor,
            progress=progress,
        )
    with then_printing(result.to_json() if json else str(result)):
        if output:
            write_output(output, f"{result.to_json()}\n".encode())


def _shape_formula(text: str) -> str:
    return _TIMES.sub(",", text) if _PLAIN_SHAPE.fullmatch(text) else text


def _macro(text: str) -> tuple[str, list[int | str | None]]:
    name, has_value, values = text.partition("=")
    return name, [_macro_value(value.strip()) for value in _OUTER_COMMA.split(values)] if has_value else [None]


def _macro_value(text: str) -> int | str:
    """Anything but a plain integer reaches the compiler as it was typed."""
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text


def _cap(text: str) -> int | None:
    if not re.fullmatch(r"none|[0-9]{1,9}", text := text.strip()):
        raise UsageError(f"--registers takes numbers or none, as in none,64,128, not {text!r}")
    return None if text == "none" else int(text)


def _first_that_compiles(file: Path, code: KernelOptions, space: Space, machine: Machine) -> Kernel:
    """The source may not compile without its macros, and the arguments are typed from its signature."""
    errors = []
    for defines in {repr(each.defines): each.defines for each in space.configurations()}.values():
        flags = [name if value is None else f"{name}={value}" for name, value in defines.items()]
        try:
            return replace(code, defines=flags).load(file, machine)
        except CompileError as error:
            errors.append(error)
    raise errors[0]


@contextlib.contextmanager
def _stopping_workers_on_interrupt() -> Iterator[None]:
    """Other commands simply die of Ctrl-C. This one has tasks to cancel and processes to end first."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
