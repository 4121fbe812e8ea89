"""`warpsim mix`."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

from warpsim.cli import options

_OPERATIONS = (
    "ffma fmul dfma iadd imad logic shift sfu load_shared load_l1 load_l2 load_dram (load_l2:16 for 16 bytes a lane). "
    "A / starts another equal group of warps: ffma / iadd"
)


def mix(
    operations: Annotated[list[str], Argument(metavar="OPERATION...", help=_OPERATIONS)],
    gpu: options.Gpu = "h100",
    chains: Annotated[int, Option(min=1, help="Independent dependence chains of each operation.")] = 1,
    warps: Annotated[int | None, Option(min=1, help="Resident warps on an SM.", show_default="all it holds")] = None,
    overrides: options.Overrides = None,
    json: options.Json = False,
) -> None:
    """Measure what one SM sustains when its warps loop over a few operations."""
    machine = options.machine(gpu, overrides)
    from warpsim.analysis import mix as analysis
    from warpsim.report.documents import to_json
    from warpsim.report.studies import mix_text

    groups = [group.replace(",", " ").split() for group in " ".join(operations).split("/")]
    result = analysis.mix(machine, groups, chains=chains, warps=warps)
    print(to_json("mix", result) if json else mix_text(result))
