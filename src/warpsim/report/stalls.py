"""Nsight Compute's stall reasons in plain words."""

from __future__ import annotations

from typing import NamedTuple


class StallWords(NamedTuple):
    name: str
    group: str  # one of GROUPS, which have a colour each


GROUPS = {
    "issuing": "issuing",
    "ready": "ready",
    "dependence": "dependence",
    "pipe": "pipe busy",
    "queue": "queue full",
    "shared": "shared/SFU result",
    "global": "global memory",
    "barrier": "barrier",
    "other": "fetch and other",
}
_WORDS = {
    "selected": StallWords("issuing", "issuing"),
    "not_selected": StallWords("ready, not picked", "ready"),
    "wait": StallWords("fixed latency", "dependence"),
    "branch_resolving": StallWords("branch", "dependence"),
    "gmma": StallWords("tensor result", "dependence"),
    "math_pipe_throttle": StallWords("pipe busy", "pipe"),
    "dispatch_stall": StallWords("register banks", "pipe"),
    "mio_throttle": StallWords("shared/SFU queue full", "queue"),
    "lg_throttle": StallWords("global queue full", "queue"),
    "drain": StallWords("stores draining", "queue"),
    "short_scoreboard": StallWords("shared/SFU result", "shared"),
    "long_scoreboard": StallWords("global memory result", "global"),
    "membar": StallWords("fence", "global"),
    "barrier": StallWords("barrier", "barrier"),
    "no_instruction": StallWords("instruction fetch", "other"),
    "imc_miss": StallWords("constant miss", "other"),
}


def stall_words(reason: str) -> StallWords:
    return _WORDS.get(reason, StallWords(reason.replace("_", " "), "other"))
