"""`warpsim calibrate`."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from warpsim.cli import options
from warpsim.cli.progress import progress_line
from warpsim.errors import UsageError
from warpsim.progress import Progress

if TYPE_CHECKING:
    from warpsim.hardware.benchmark import Card
    from warpsim.hardware.recording import Recording


class Timer(StrEnum):
    NCU = "ncu"
    EVENTS = "events"


def calibrate(
    file: Annotated[Path, Argument(metavar="FILE", help="The machine file to write, as in my_gpu.toml.")],
    device: Annotated[int | None, Option(min=0, help="Which GPU, if not the first.")] = None,
    timer: Annotated[Timer | None, Option(help="By default Nsight Compute where it works, else CUDA events.")] = None,
    extends: Annotated[
        str | None, Option(metavar="NAME", help="Inherit what is not measured from this GPU, not the architecture.")
    ] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Also keep the measurements, as JSON.")] = None,
    replay: Annotated[Path | None, Option(metavar="FILE", help="Use kept measurements instead of a GPU.")] = None,
    compare: Annotated[bool, Option("--compare", help="Simulate the microbenchmarks, and show the errors.")] = False,
    json: options.Json = False,
) -> None:
    """Measure this computer's GPU, and write its machine file."""
    from warpsim.files import write_output
    from warpsim.hardware import summary
    from warpsim.hardware.machine_file import architecture_of, machine_file, parent_of
    from warpsim.hardware.recording import Recording
    from warpsim.report.documents import to_json

    _check_outputs(file, record)
    if replay and (device is not None or timer or record):
        raise UsageError("--replay uses no GPU, so it cannot go with --device, --timer or --record")
    if extends and extends.lower().endswith(".toml"):
        extends = str(Path(extends).resolve())
        if Path(extends) == file.resolve():
            raise UsageError(f"{file} cannot extend itself")

    def parent(card: Card) -> str:
        name = extends or architecture_of(card)
        parent_of(card, name)
        return name

    with progress_line() as progress:
        recording = Recording.load(replay) if replay else _measure(device or 0, timer, parent, progress)
        if record:
            recording.save(record)
        result = machine_file(recording, parent(recording.card))
        write_output(file, result.text.encode())
        outcome = summary.summarise(recording, result, file, compare, progress)
    print(to_json("calibration", outcome) if json else outcome)


def _check_outputs(file: Path, record: Path | None) -> None:
    """Before the measuring, which a bad path would waste."""
    if file.suffix.lower() != ".toml":
        raise UsageError(f"a machine file's name ends in .toml, and {file} does not")
    if record and record.resolve() == file.resolve():
        raise UsageError(f"{file} cannot hold both the machine and the measurements")
    for path in filter(None, (file, record)):
        if not path.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {path.parent}")


def _measure(index: int, timer: Timer | None, check: Callable[[Card], object], progress: Progress) -> Recording:
    from warpsim.hardware.device import Device
    from warpsim.hardware.record import record

    device = Device(index)
    check(device.card)
    return record(device, timer.value if timer else None, progress)
