"""Where a sample waits until its verdict is asked for: the newest in memory, older ones in temporary files."""

from __future__ import annotations

import contextlib
import pickle
import tempfile
import threading
import weakref
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from warpsim.analysis.sample import Sample
from warpsim.timing.simulation import Workload

MOST_BYTES_IN_MEMORY = 128 << 20  # for all reports together, the newest aside

_lock = threading.RLock()
_in_memory: weakref.WeakKeyDictionary[ShelvedSample, int] = weakref.WeakKeyDictionary()  # their bytes, oldest first


class ShelvedSample:
    """It lets go of the execution, and so of the launch's arrays. Its file goes when it does."""

    def __init__(self, sample: Sample) -> None:
        workload = sample.workload()
        self._sample = replace(sample, workload=_let_go, execution=_let_go)
        self._workload: Workload | Path = workload
        with _lock:
            for older in list(_in_memory):
                if sum(_in_memory.values()) > MOST_BYTES_IN_MEMORY:
                    older._move_to_disk()
            _in_memory[self] = workload.followers.nbytes + sum(script.nbytes for script in workload.scripts)

    def take(self) -> Sample:
        with _lock:
            kept = self._workload
        if isinstance(kept, Path):
            with kept.open("rb") as file:
                kept = pickle.load(file)
        return replace(self._sample, workload=lambda: kept)

    def _move_to_disk(self) -> None:
        """On a full disk it stays in memory."""
        with contextlib.suppress(OSError):
            folder = tempfile.TemporaryDirectory(prefix="warpsim-")
            weakref.finalize(self, folder.cleanup)
            path = Path(folder.name, "sample")
            with path.open("wb") as file:
                pickle.dump(self._workload, file, pickle.HIGHEST_PROTOCOL)
            self._workload = path
        del _in_memory[self]


def _let_go() -> NoReturn:
    raise AssertionError("a shelved sample has no execution, and gets its workload back from `take`")
