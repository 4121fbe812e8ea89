"""What `tune` returns, and its text. The fields are also the JSON's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from warpsim.report import documents, text
from warpsim.report.tables import table

if TYPE_CHECKING:
    from warpsim.analysis.tuning.space import Configuration

TIE = 0.03  # a smaller difference between two predictions is no reason to choose
_MOST_ROWS = 12
_MOST_DROPPED = 5


class _Settings(Struct, frozen=True, kw_only=True):
    defines: dict[str, int | float | str | None]
    max_registers: int | None
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int


class Candidate(_Settings, frozen=True, kw_only=True):
    time_us: float
    rough: bool  # from a smaller sample than `profile` takes
    tied: bool  # with the best, which is tied with itself
    registers: int
    occupancy: float


class Dropped(_Settings, frozen=True, kw_only=True):
    reason: str


class Tuning(Struct, frozen=True, kw_only=True):
    """The configurations of one kernel, ranked."""

    kernel: str
    gpu: str
    fidelity: str
    caches: str
    candidates: tuple[Candidate, ...]  # the fastest first
    by_occupancy: Candidate  # what the occupancy heuristic picks
    dropped: tuple[Dropped, ...]
    notes: tuple[str, ...]

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    def to_json(self) -> str:
        return documents.to_json("tuning", {"best": self.best, **structs.asdict(self)})

    def __str__(self) -> str:
        best = self.best
        headline = f"{self.kernel} on {self.gpu}: {text.duration(best.time_us)} with {settings_words(best)}"
        return "\n".join([headline, "", _ranking(self.candidates), "", *_remarks(self)])


def settings_words(settings: _Settings | Configuration) -> str:
    """As `profile` takes them."""
    words = [f"-g {text.shape_words(settings.grid)} -b {text.shape_words(settings.block)}"]
    words += [f"-D {name}" if value is None else f"-D {name}={value}" for name, value in settings.defines.items()]
    if settings.shared_bytes:
        words.append(f"--shared-bytes {settings.shared_bytes}")
    if settings.max_registers:
        words.append(f"-X -maxrregcount={settings.max_registers}")
    return " ".join(words)


def _ranking(candidates: Sequence[Candidate]) -> str:
    best = candidates[0]
    varied = [name for name, value in best.defines.items() if any(each.defines[name] != value for each in candidates)]
    capped = any(each.max_registers for each in candidates)
    rows = [
        {
            "time": f"{'~' * each.rough}{text.duration(each.time_us)}".rjust(len("~1.00 us")),
            "slower": "best" if each is best else "tie" if each.tied else f"{each.time_us / best.time_us - 1:.0%}",
            "block": text.shape_words(each.block),
            **({"macros": " ".join(f"{name}={each.defines[name]}" for name in varied)} if varied else {}),
            **({"cap": each.max_registers} if capped else {}),
            "registers": each.registers,
            "occupancy": f"{each.occupancy:4.0%}",
        }
        for each in candidates[:_MOST_ROWS]
    ]
    rest = f"\nand {len(candidates) - len(rows)} more, up to {text.duration(candidates[-1].time_us)}"
    return table(rows) + rest * (len(candidates) > len(rows))


def _remarks(tuning: Tuning) -> Iterator[str]:
    pick = tuning.by_occupancy
    loss = "as good as the best" if pick.tied else f"{pick.time_us / tuning.best.time_us - 1:.0%} slower than the best"
    yield text.paragraph("Occupancy", f"would pick {settings_words(pick)}: {text.duration(pick.time_us)}, {loss}")
    for index, each in enumerate(tuning.dropped[:_MOST_DROPPED]):
        yield text.paragraph("" if index else "Dropped", f"{settings_words(each)}: {text.first_line(each.reason)}")
    if len(tuning.dropped) > _MOST_DROPPED:
        yield text.paragraph("", f"and {len(tuning.dropped) - _MOST_DROPPED} more, which the JSON lists")
    rough = "; ~ marks a smaller sample than profile takes" * any(each.rough for each in tuning.candidates)
    yield text.paragraph("Method", f"{tuning.caches} caches; a tie is within {TIE:.0%}{rough}")
    yield text.paragraph("Fidelity", text.fidelity_words(tuning))
    yield from (text.paragraph("Note", note) for note in tuning.notes)
