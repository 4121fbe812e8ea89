"""Showing long work: one line on the terminal that says how far it has come, and then its result."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from warpsim.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_BETWEEN_LOG_LINES = 10
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Progress]:
    """It never hides the cursor, as Ctrl-C leaves no time to show it again. A log gets a line now and then."""
    on_terminal = sys.stderr.isatty()
    shown_stage, shown_at = "", time.monotonic()

    def show(stage: str, fraction: float) -> None:
        nonlocal shown_stage, shown_at
        line, waited = f"{stage} {fraction:.0%}" if fraction else f"{stage} ...", time.monotonic() - shown_at
        if on_terminal and (stage != shown_stage or waited > _SECONDS_BETWEEN_UPDATES):
            print(_ERASE_LINE + line, end="\r", file=sys.stderr, flush=True)
        elif waited > _SECONDS_BETWEEN_LOG_LINES:
            print(line, file=sys.stderr)
        else:
            return
        shown_stage, shown_at = stage, time.monotonic()

    try:
        yield show
    finally:
        if on_terminal:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


@contextmanager
def then_printing(result: str) -> Iterator[None]:
    """For saving it first. A closed pipe then costs no file, and a file that cannot be written costs no result."""
    try:
        yield
    finally:
        print(result)
