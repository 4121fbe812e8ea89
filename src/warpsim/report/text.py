"""A report on one screen, verdict first."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from warpsim.report.model import Report, Result, Setup

_WIDTH = 100
_LABEL_WIDTH = 12
_BAR_WIDTH = 20
_MOST_ROWS = 4
_SMALLEST_SHARE = 0.005
_INSTRUCTIONS = "smsp__inst_executed.sum"
_FIDELITIES = {
    "validated": "its own machine code; error measured on the real card",
    "native": "its own machine code; parameters from published figures",
    "projected": "Turing's machine code on this machine's pipes; a rough guide",
}


def report_text(report: Report) -> str:
    setup, occupancy = report.setup, report.occupancy
    waves = math.prod(setup.grid) / max(setup.sm_count * occupancy.blocks_per_sm, 1)
    sections = [
        _headline(report) + "\n",
        _bars("Busiest", report.utilisation),
        _bars("Warp time", report.stalls),
        paragraph(
            "Occupancy",
            f"{occupancy.fraction:.0%}: {_count(occupancy.blocks_per_sm, 'block')} and "
            f"{_count(occupancy.warps_per_sm, 'warp')} fit an SM, limited by {_words(occupancy.limiter)}; "
            f"{waves:,.2f} waves",
        ),
        paragraph("Launch", _launch(setup)),
        paragraph("Method", _method(report)),
        paragraph("Fidelity", f"{setup.fidelity}: {_FIDELITIES.get(setup.fidelity, 'unknown')}"),
        *(paragraph("Note", note) for note in report.notes),
    ]
    return "\n".join(filter(None, sections))


def result_text(result: Result) -> str:
    setup = result.setup
    checked = ", no race found" if result.check else ""
    return (
        f"{setup.kernel} on {setup.gpu}: {result.metrics[_INSTRUCTIONS]:,} warp instructions{checked}\n\n"
        f"{paragraph('Launch', _launch(setup))}"
    )


def duration(microseconds: float) -> str:
    """Three significant figures, which is all that a prediction has."""
    rounded = float(f"{microseconds:.3g}")
    scale, unit = (1e6, "s") if rounded >= 1e6 else (1e3, "ms") if rounded >= 1e3 else (1, "us")
    value = rounded / scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def _launch(setup: Setup) -> str:
    parts = [f"grid {_shape(setup.grid)}, block {_shape(setup.block)}", f"{setup.registers} registers"]
    if shared := setup.static_shared_bytes + setup.dynamic_shared_bytes:
        parts.append(f"{shared:,} B shared")
    if setup.stack_bytes:
        parts.append(f"{setup.stack_bytes:,} B stack")
    return f"{', '.join(parts)}; {' from '.join(filter(None, (setup.architecture, setup.compiler)))}"


def _headline(report: Report) -> str:
    details = f"{report.cycles:,.0f} cycles"
    if report.error_range_us:
        details = f"likely {' to '.join(map(duration, report.error_range_us))}; {details}"
    return f"{report.setup.kernel} on {report.setup.gpu}: {duration(report.time_us)} ({details})"


def _method(report: Report) -> str:
    return (
        f"{_share(report.executed_share)} of the instructions executed, {_share(report.simulated_share)} simulated "
        f"cycle by cycle; {report.caches} caches{'; no race found' if report.check else ''}"
    )


def _share(share: float) -> str:
    return "all" if share >= 1 else f"{min(100 * share, 99):.2g}%"


def _bars(label: str, shares: Mapping[str, float]) -> str:
    largest = sorted(shares.items(), key=lambda item: -item[1])[:_MOST_ROWS]
    rows = [
        f"{share:4.0%} {'#' * round(min(share, 1) * _BAR_WIDTH):.<{_BAR_WIDTH}} {_words(name)}"
        for name, share in largest
        if share >= _SMALLEST_SHARE
    ]
    return label.ljust(_LABEL_WIDTH) + ("\n" + " " * _LABEL_WIDTH).join(rows) if rows else ""


def paragraph(label: str, text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=label.ljust(_LABEL_WIDTH), subsequent_indent=" " * _LABEL_WIDTH)


def _shape(extents: tuple[int, int, int]) -> str:
    return "x".join(map(str, extents)).removesuffix("x1").removesuffix("x1")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _words(name: str) -> str:
    return name.replace("_", " ")
