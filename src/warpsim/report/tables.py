"""Rows of figures as aligned text."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence

_NARROWEST_HEADING = 7
_UNITS = {"gb per s": "GB/s", "gflops": "GFLOP/s", "per clock": "a clock"}
_ACRONYMS = {"gpu": "GPU", "fp32": "FP32", "sm": "SM", "dram": "DRAM", "ffma": "FFMA"}


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """The keys, which are the same in every row, become headings."""
    columns = []
    for key in rows[0]:
        cells = [figure(row[key]) for row in rows]
        room = max(_NARROWEST_HEADING, *map(len, cells))
        heading = textwrap.wrap(_heading(key), room, break_long_words=False)
        width = max(map(len, heading + cells))
        align = str.ljust if isinstance(rows[0][key], str | bool) else str.rjust
        columns.append([align(text, width) for text in (*heading, "-" * width, *cells)])
    height = max(map(len, columns))
    padded = [[" " * len(column[0])] * (height - len(column)) + column for column in columns]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def figure(value: object) -> str:
    """A measured number has three significant figures, and a missing one is a dash."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.1f}" if abs(value) >= 9.995 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _heading(key: str) -> str:
    words = key.replace("_", " ")
    for spelled, unit in _UNITS.items():
        words = words.replace(spelled, unit)
    return " ".join(_ACRONYMS.get(word, word) for word in words.split())
