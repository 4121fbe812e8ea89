"""Numbers and axes, as the page's views share them."""

from __future__ import annotations

import math
from dataclasses import dataclass

_PREFIXES = ("", "k", "M", "G", "T", "P")


def amount(value: float, unit: str = "") -> str:
    """Three significant figures and a decimal prefix."""
    value = float(f"{value:.3g}")
    power = min(int(math.log10(max(value, 1))) // 3, len(_PREFIXES) - 1)
    return f"{value / 1000**power:g}{' ' * bool(unit)}{_PREFIXES[power]}{unit}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


@dataclass(frozen=True)
class Axis:
    """From values to a drawing's coordinates. Values beyond it lie at its ends."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def __call__(self, value: float) -> float:
        scale = math.log if self.logarithmic else float
        value = min(max(value, self.low), self.high)
        share = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return round(self.start + share * (self.end - self.start), 1)


@dataclass(frozen=True)
class Plot:
    """A chart's axes."""

    x: Axis
    y: Axis
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    x_title: str

    def points(self, *values: tuple[float, float]) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in values)
