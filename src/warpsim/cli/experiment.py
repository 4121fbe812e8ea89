"""`warpsim experiment`."""

from __future__ import annotations

from functools import partial
from typing import Annotated

from typer import Argument, Option

from warpsim.cli import options
from warpsim.cli.progress import progress_line
from warpsim.errors import UsageError


def experiment(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Leave it out to list the experiments.")] = None,
    gpus: Annotated[
        list[str] | None,
        Option("--gpu", metavar="NAME", help="A machine to try it on; repeat it for more.", show_default="a few"),
    ] = None,
    overrides: options.Overrides = None,
    json: options.Json = False,
) -> None:
    """Answer a classic question about GPU hardware by running it."""
    from warpsim.experiments.catalog import EXPERIMENTS
    from warpsim.experiments.study import conduct
    from warpsim.report.documents import to_json
    from warpsim.report.studies import findings_text
    from warpsim.report.tables import table

    if name is None:
        rows = [{"name": key, "question": each.question} for key, each in EXPERIMENTS.items()]
        print(to_json("experiments", {"experiments": rows}) if json else table(rows))
        return
    if name not in EXPERIMENTS:
        raise UsageError(f"there is no experiment {name!r}; there are {', '.join(EXPERIMENTS)}")
    with progress_line() as progress:
        findings = conduct(EXPERIMENTS[name], gpus or (), partial(options.machine, overrides=overrides), progress)
    print(to_json("experiment", findings) if json else findings_text(findings))
