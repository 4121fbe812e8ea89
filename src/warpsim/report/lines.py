"""A report by source line or by instruction."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from warpsim.analysis.diagnosis.findings import Cost
from warpsim.report.stalls import stall_words
from warpsim.report.tables import table
from warpsim.report.text import paragraph, printable, share_words, shortened

if TYPE_CHECKING:
    from warpsim.report.model import Report

_TEXT_WIDTH = 64


def lines_text(report: Report) -> str:
    several_files = len({line.file for line in report.lines if line.file}) > 1
    places = [{"line": _place(line, several_files)} for line in report.lines]
    return _costs_text(report, report.lines, places, "source")


def instructions_text(report: Report) -> str:
    several_files = len({line.file for line in report.lines if line.file}) > 1
    places = [{"address": f"{each.address:04x}", "line": _place(each, several_files)} for each in report.instructions]
    return _costs_text(report, report.instructions, places, "instruction")


def counting_note(report: Report) -> str:
    counts = "Counts are exact."
    if report.simulated_share < 1:
        counts = (
            f"Counts are sampled: scaled up from the {share_words(report.simulated_share)} of the instructions that "
            "were simulated, so code that those did not reach is missing."
        )
    unplaced = " The code has no source lines: compile it with -lineinfo." * (report.lines[0].file is None)
    return f"{counts} Warp time and stalls are modelled.{unplaced}"


def remarks(cost: Cost) -> list[str]:
    """What is wrong with some code."""
    found = {
        f"{cost.sectors / max(cost.ideal_sectors, 1):.1f}x the sectors": cost.sectors >= 1.5 * cost.ideal_sectors > 0,
        f"{cost.bank_passes / max(cost.ideal_bank_passes, 1):.1f}x the bank passes": (
            cost.bank_passes >= 1.1 * cost.ideal_bank_passes > 0
        ),
        "spill or local array": cost.spills > 0,
        "stray FP64": cost.stray_fp64,
    }
    return [remark for remark, applies in found.items() if applies]


def _costs_text(report: Report, costs: Sequence[Cost], places: Sequence[dict[str, str]], heading: str) -> str:
    rows: list[dict[str, object]] = [
        {
            **place,
            "warp_time": f"{cost.warp_time:6.1%}",
            "executions": cost.executions,
            "active_lanes": cost.active_lanes,
            "mostly": stall_words(next(iter(cost.stalls))).name if cost.stalls else None,
            "sectors": cost.sectors or None,
            "ideal_sectors": cost.ideal_sectors or None,
            "bank_passes": cost.bank_passes or None,
            "ideal_passes": cost.ideal_bank_passes or None,
            "remarks": ", ".join(remarks(cost)),
            heading: shortened(printable(cost.text), _TEXT_WIDTH),
        }
        for place, cost in zip(places, costs, strict=True)
    ]
    filled = [key for key in rows[0] if any(row[key] for row in rows)]
    return f"{table([{key: row[key] for key in filled} for row in rows])}\n\n{paragraph('Note', counting_note(report))}"


def _place(cost: Cost, with_file: bool) -> str:
    if cost.file is None:
        return "-"
    return f"{printable(PurePath(cost.file).name)}:{cost.line}" if with_file else f"{cost.line:4}"
