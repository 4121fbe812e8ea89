"""`warpsim profile`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Context, Option

from warpsim.cli import options
from warpsim.cli.program import ProgramRequest
from warpsim.cli.progress import progress_line
from warpsim.files import write_output

if TYPE_CHECKING:
    from warpsim.report.model import Report


def profile(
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
    exact: Annotated[bool, Option("--exact", help="Simulate every block instead of a sample.")] = False,
    caches: Annotated[
        Literal["cold", "warm"] | None, Option(help="The caches at the start of a launch. A lone kernel's are cold.")
    ] = None,
    lines: Annotated[bool, Option("--lines", help="Also show what each source line did.")] = False,
    sass: Annotated[bool, Option("--sass", help="Also show what each instruction did.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also save the report as one web page.")] = None,
    trace: Annotated[Path | None, Option(metavar="FILE", help="Also save one SM's timeline for Perfetto.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also save the report as JSON.")] = None,
    json: options.Json = False,
) -> None:
    """Predict a kernel's time, and say what limits it; or do so for each kernel of a program: app.cu -- ARGS"""
    from warpsim.cli.request import Request

    machine = options.machine(gpu, overrides)
    if program := ProgramRequest.of(context):
        program.carry_out(
            machine,
            profile=True,
            check=check,
            max_instructions=max_instructions,
            json=json,
            exact=exact,
            caches=caches,
            output=output,
            details=partial(_text, lines=lines, sass=sass) if lines or sass else None,
        )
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
            caches=caches or "cold",
            max_instructions=max_instructions,
            progress=progress,
        )
        progress("finding the limit", 0)
        shown = report.to_json() if json else _text(report, lines=lines, sass=sass)
    print(shown)
    _save(report, output=output, html=html, trace=trace)


def _text(report: Report, *, lines: bool, sass: bool) -> str:
    from warpsim.report.lines import instructions_text, lines_text

    return "\n\n".join(
        view(report) for view, wanted in ((str, True), (lines_text, lines), (instructions_text, sass)) if wanted
    )


def _save(report: Report, *, output: Path | None, html: Path | None, trace: Path | None) -> None:
    if output:
        report.save(output)
    if html:
        write_output(html, report.to_html().encode())
    if trace:
        from warpsim.report.perfetto import trace_json

        write_output(trace, trace_json(report))
