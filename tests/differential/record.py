"""Record the differential checks on a real H100.

python -m tests.differential.record build FOLDER    # anywhere: compile the checks with warpsim's own toolchain
python -m tests.differential.record run FOLDER      # on the card: every result goes to FOLDER/results.npz
python -m tests.differential.record keep FOLDER     # anywhere: their digests replace the committed recording
"""

import json
import sys
from pathlib import Path

import numpy as np

from .card import Card
from .families import BLOCK, GRID, RECORDING, SUITES, digest


def build(folder):
    from warpsim.toolchain.compiler import compile_cubin

    for suite in SUITES:
        (folder / f"{suite.name}.cubin").write_bytes(compile_cubin(suite.source(), 90))


def run(folder):
    results = {}
    for suite in SUITES:
        card = Card((folder / f"{suite.name}.cubin").read_bytes())
        for family in suite.families:
            arguments = family.arguments()
            card.run(family.name, GRID, BLOCK, arguments)
            results[family.name] = arguments[1]
    np.savez_compressed(folder / "results.npz", card=card.name, **results)


def keep(folder):
    results = np.load(folder / "results.npz")
    digests = {
        family.name: dict(zip(family.checks, map(digest, results[family.name]), strict=True))
        for suite in SUITES
        for family in suite.families
    }
    RECORDING.write_text(json.dumps({"version": 1, "card": str(results["card"]), "digests": digests}, indent=0) + "\n")


if __name__ == "__main__":
    {"build": build, "run": run, "keep": keep}[sys.argv[1]](Path(sys.argv[2]))
