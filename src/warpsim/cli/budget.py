"""The time that `profile` may predict without failing a build."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit as Stop
from typer import Option

from warpsim.cli.exits import Exit
from warpsim.errors import UsageError

if TYPE_CHECKING:
    from warpsim.machines.schema import Machine
    from warpsim.report.model import Report

_USUAL_SLOWDOWN = "5%"
_PERCENTAGE = re.compile(r"([0-9]*\.?[0-9]+) ?%")


@dataclass(frozen=True)
class Budget:
    max_us: Annotated[float | None, Option(metavar="TIME", help="Exit with 6 above this many microseconds.")] = None
    baseline: Annotated[Path | None, Option(metavar="FILE", help="Exit with 6 if slower than this saved report.")] = (
        None
    )
    max_slowdown: Annotated[
        str | None, Option(metavar="N%", help=f"How much slower it may be; {_USUAL_SLOWDOWN} unless given.")
    ] = None

    def enforcer(self, machines: Sequence[Machine], caches: str) -> Callable[[Sequence[Report]], None]:
        """A mistake shows now, before the simulation, and the baseline is read before `--output` can replace it."""
        if self.max_us is not None and not self.max_us > 0:
            raise UsageError(f"--max-us must be above 0, not {self.max_us:g}")
        allowed, baseline = self._slowdown(), self._baseline(machines, caches)

        def misses(report: Report) -> Iterator[str]:
            from warpsim.report.comparison import compare

            took = f"{report.setup.kernel} takes {report.time_us:,.2f} us on {report.setup.gpu}"
            if self.max_us is not None and report.time_us > self.max_us:
                yield f"{took}, and --max-us is {self.max_us:,g}"
            if baseline and (slowdown := report.time_us / baseline.time_us - 1) > allowed:
                excess = f"{slowdown:.1%} slower than {self.baseline}, and {100 * allowed:g}% is allowed"
                yield f"{took}, {excess}\n\n{compare(baseline, report)}"

        def enforce(reports: Sequence[Report]) -> None:
            if missed := [miss for report in reports for miss in misses(report)]:
                print(*(f"budget missed: {miss}" for miss in missed), sep="\n", file=sys.stderr)
                raise Stop(Exit.MISSED_BUDGET)

        return enforce

    def _slowdown(self) -> float:
        if self.max_slowdown is not None and self.baseline is None:
            raise UsageError("--max-slowdown needs --baseline, a report saved with --output")
        if not (match := _PERCENTAGE.fullmatch(_USUAL_SLOWDOWN if self.max_slowdown is None else self.max_slowdown)):
            raise UsageError(f"--max-slowdown takes a percentage such as 5%, not {self.max_slowdown!r}")
        return float(match[1]) / 100

    def _baseline(self, machines: Sequence[Machine], caches: str) -> Report | None:
        if self.baseline is None:
            return None
        from warpsim.report.model import Report

        report = Report.load(self.baseline)
        if ([machine.name for machine in machines], caches) != ([report.setup.gpu], report.caches):
            raise UsageError(f"to compare with {self.baseline}, give --gpu {report.setup.gpu} --caches {report.caches}")
        return report
