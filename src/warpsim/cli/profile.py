"""`warpsim profile`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from warpsim.cli import options
from warpsim.cli.progress import progress_line


def profile(
    file: options.File = None,
    arguments: options.Arguments = None,
    kernel: options.KernelName = None,
    grid: options.Grid = None,
    block: options.Block = None,
    shared_bytes: options.SharedBytes = 0,
    symbols: options.Symbols = None,
    gpu: options.Gpu = "h100",
    overrides: options.Overrides = None,
    defines: options.Defines = None,
    includes: options.Includes = None,
    compiler_options: options.CompilerOptions = None,
    example: options.Example = None,
    check: options.Check = False,
    max_instructions: options.MaxInstructions = None,
    exact: Annotated[bool, Option("--exact", help="Simulate every block instead of a sample.")] = False,
    caches: Annotated[Literal["cold", "warm"], Option(help="The state of the GPU's caches at the start.")] = "cold",
    output: Annotated[Path | None, Option("--output", "-o", help="Also save the report as JSON.")] = None,
    json: options.Json = False,
) -> None:
    """Predict a kernel's time, and say what limits it."""
    from warpsim.cli.request import Request

    machine = options.machine(gpu, overrides)
    request = Request(file, arguments, kernel, grid, block, symbols, defines, includes, compiler_options, example)
    with progress_line() as progress:
        progress("compiling", 0)
        job = request.resolve(machine)
        report = job.kernel.profile(
            job.grid,
            job.block,
            job.values,
            gpu=machine,
            shared_bytes=shared_bytes,
            symbols=job.symbols,
            check=check,
            exact=exact,
            caches=caches,
            max_instructions=max_instructions,
            progress=progress,
        )
    print(report.to_json() if json else report)
    if output:
        report.save(output)
