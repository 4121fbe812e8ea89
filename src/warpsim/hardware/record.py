"""Running the microbenchmarks on a card."""

from __future__ import annotations

from warpsim.errors import UnsupportedError
from warpsim.hardware import suite
from warpsim.hardware.device import Device
from warpsim.hardware.events import Events
from warpsim.hardware.nsight import Nsight, NsightError
from warpsim.hardware.recording import Recording, TimerName
from warpsim.progress import Progress
from warpsim.toolchain import packages
from warpsim.toolchain.compiler import compile_cubin

_OLDEST_TARGET = 75


def record(device: Device, timer: TimerName | None, progress: Progress) -> Recording:
    """With no `timer` named, Nsight Compute times them if it can."""
    card = device.card
    if card.compute_capability < _OLDEST_TARGET:
        raise UnsupportedError(f"no current compiler targets the {card.name}: calibration needs Turing or later")
    runs = list(dict.fromkeys(run for benchmark in suite.benchmarks(card).values() for run in benchmark.runs))
    progress("compiling", 0)
    sources = {run.file: run.source for run in runs}
    cubins = {file: compile_cubin(source, card.compute_capability) for file, source in sources.items()}

    def timed_by(name: TimerName) -> Recording:
        progress(f"timing {len(runs)} launches with {name}", 0)
        times = (Nsight if name == "ncu" else Events)(device, cubins).durations_us(runs)
        durations = {str(run): round(time, 3) for run, time in zip(runs, times, strict=True)}
        return Recording(card, name, f"NVRTC {packages.version('nvidia-cuda-nvrtc')}", durations)

    if timer:
        return timed_by(timer)
    try:
        return timed_by("ncu")
    except NsightError:
        return timed_by("events")
