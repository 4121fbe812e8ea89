"""`warpsim run`."""

from __future__ import annotations

import contextlib
import sys
from typing import Annotated

from typer import Context, Option

from warpsim.cli import options
from warpsim.cli.program import ProgramRequest
from warpsim.cli.progress import progress_line


def run(
    context: Context,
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
    save: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="Write an array to a .npy file afterwards.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Execute a kernel, and show or save its arrays; or run a whole program: app.cu [more.cu] -- ARGS"""
    from msgspec.structs import asdict

    from warpsim.cli.arrays import Arrays
    from warpsim.cli.request import Request
    from warpsim.report.documents import to_json

    machine = options.machine(gpu, overrides)
    if program := ProgramRequest.of(context):
        program.carry_out(machine, profile=False, check=check, max_instructions=max_instructions, json=json)
    request = Request(file, arguments, kernel, grid, block, symbols, defines, includes, compiler_options, example)
    kernel_output = contextlib.redirect_stdout(sys.stderr if json else sys.stdout)
    with progress_line() as progress, kernel_output:
        progress("compiling", 0)
        job = request.resolve(machine)
        arrays = Arrays(job.arguments | job.symbols, options.pairs("--save", save))
        result = job.kernel.run(
            job.grid,
            job.block,
            job.values,
            gpu=machine,
            shared_bytes=shared_bytes,
            symbols=job.symbols,
            check=check,
            max_instructions=max_instructions,
            progress=progress,
        )
    arrays.save()
    print(to_json("result", asdict(result)) if json else f"{result}\n{arrays.changes()}")
