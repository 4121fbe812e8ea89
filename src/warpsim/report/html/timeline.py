"""A stretch of one scheduler's time, with a row for each of its warp slots."""

from __future__ import annotations

from dataclasses import dataclass

from warpsim.analysis.diagnosis.evidence import Evidence
from warpsim.analysis.diagnosis.timeline import Issued, timeline

_MOST_ISSUES = 1200
_MOST_CYCLES = 4000
_FEWEST_ISSUES = 40
_TICKS = 10


@dataclass(frozen=True)
class Chart:
    start: int
    cycles: int
    rows: dict[int, list[Issued]]

    @property
    def ticks(self) -> range:
        step = max(1, int(float(f"{self.cycles / _TICKS:.1g}")))
        return range(-(-self.start // step) * step, self.start + self.cycles - step // 2, step)


def chart(evidence: Evidence) -> Chart:
    """The whole of a short run. Of a longer one, a stretch from the later half of the log, past the start-up."""
    issues = [issue for issue in timeline(evidence) if issue.scheduler == 0]
    first = 0 if len(issues) <= _MOST_ISSUES else min(len(issues) // 2, len(issues) - _MOST_ISSUES)
    start = issues[first].cycle
    window = issues[first : first + _MOST_ISSUES]
    end = window[-1].cycle + 1
    if first:
        end = min(end, max(start + _MOST_CYCLES, window[_FEWEST_ISSUES].cycle + 1))
    rows: dict[int, list[Issued]] = {}
    for issue in issues[first:]:
        if issue.cycle - issue.waited < end:
            rows.setdefault(issue.warp, []).append(issue)
    return Chart(start, end - start, dict(sorted(rows.items())))
