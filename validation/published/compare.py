"""Compare warpsim with other people's published measurements of cards that we do not have.

FOLDER holds their result files: gpu-benches/, dewing-latency/, mixbench/ and clpeak/ (see docs/machines.md).
"""

from __future__ import annotations

import argparse
import statistics
from pathlib import Path

import arithmetic
import memory

from warpsim.report.tables import table

SETS = {
    each.__name__: each
    for each in (
        memory.latency,
        memory.index_chase,
        memory.stream,
        memory.cache,
        memory.strides,
        arithmetic.mixbench,
        arithmetic.clpeak,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=SETS, action="append", dest="sets", help="by default all of them")
    parser.add_argument("--match", default="", help="only the points whose card and label contain this")
    options = parser.parse_args()
    summary = []
    for name in options.sets or SETS:
        errors = {}
        for point in SETS[name](options.folder):
            if options.match in (title := f"{point.card} {point.label}"):
                predicted = point.predict()
                errors[title] = predicted / point.measured - 1
                print(f"{name:12}{title:30}{point.measured:10,.1f}{predicted:10,.1f}{errors[title]:+8.1%}", flush=True)
        if errors:
            sizes = [100 * abs(error) for error in errors.values()]
            worst = max(errors, key=lambda title: abs(errors[title]))
            summary.append(
                {
                    "set": name,
                    "points": len(sizes),
                    "mean_error_%": statistics.mean(sizes),
                    "median_error_%": statistics.median(sizes),
                    "worst": f"{worst}: {errors[worst]:+.0%}",
                }
            )
    print("\n" + table(summary) if summary else "no point matches")


if __name__ == "__main__":
    main()
