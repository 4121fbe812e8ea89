"""Record the tensor cases and the microbenchmarks on a real H100.

python -m tests.tensor.record build FOLDER    # anywhere: compile them with warpsim's own toolchain
python -m tests.tensor.record run FOLDER      # on the card: FOLDER/recording.json replaces the committed one
"""

import json
import sys
from pathlib import Path

import numpy as np

from ..differential.card import Card
from ..differential.families import digest
from .cases import CASES
from .microbenchmarks import LOOPS, SHARED_BYTES, arguments

FEW, MANY = 20, 120


def build(folder):
    from warpsim.toolchain.compiler import compile_cubin

    for item in (*CASES, *LOOPS):
        (folder / f"{item.name}.cubin").write_bytes(compile_cubin(item.source, 90))


def cycles(card, loop, warps, iterations):
    """Of the slowest warp, in the median of three launches."""
    launches = [arguments(iterations) for _ in range(3)]
    for each in launches:
        card.run(loop.name, 1, 32 * warps, each, SHARED_BYTES)
    return np.median([each[1].max() for each in launches])


def run(folder):
    digests, timings = {}, {}
    for case in CASES:
        card, values = Card((folder / f"{case.name}.cubin").read_bytes()), case.arguments()
        card.run(case.kernel, case.grid, case.threads, values, case.shared_bytes)
        digests[case.name] = digest(values[case.output])
    for loop in LOOPS:
        card = Card((folder / f"{loop.name}.cubin").read_bytes())
        for warps in loop.warps:
            difference = cycles(card, loop, warps, MANY) - cycles(card, loop, warps, FEW)
            timings[f"{loop.name}-{warps}"] = round(difference / (MANY - FEW), 1)
    recording = {"version": 1, "card": card.name, "digests": digests, "cycles": timings}
    (folder / "recording.json").write_text(json.dumps(recording, indent=0) + "\n")


if __name__ == "__main__":
    {"build": build, "run": run}[sys.argv[1]](Path(sys.argv[2]))
