"""Check verdicts on launches whose limit is known from their design, and what a verdict costs.

    python verdicts.py [--folder open] [--match TEXT]

`--match` shows the verdicts of other cases instead. The exit status is 1 where a check fails.
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

from corpus import Case, load_cases, load_truth

import warpsim

EXPECTED = {
    "transpose_tiled": "bank_conflicts",
    "transpose_naive": "uncoalesced",
    "sgemm_uncoalesced": "uncoalesced",
    "copy_16": "dram",
    "copy_1": "block_start",
    "chase_dram": "latency",
    "chains_1_warps_4": "latency",
    "histogram_global": "atomics",
    "mix_all_logic": "pipe",
    "block_of_1": "idle_lanes",
}
# The case that has the named limit repaired, and so measures the promise.
REPAIRED = {"transpose_tiled": "transpose_padded", "transpose_naive": "transpose_padded"}
MOST_ERROR, MOST_COST = 0.15, 5


def diagnose(case: Case, folder: Path) -> tuple[warpsim.Report, float]:
    """The report, and the CPU time of it and its verdict over that of the report alone."""
    kernel, args = warpsim.load(case.cubin(folder))[case.kernel], case.inputs()
    str(kernel.profile(case.grid, case.block, args, shared_bytes=case.shared_bytes))  # compiles what is needed
    start = time.process_time()
    report = kernel.profile(case.grid, case.block, args, shared_bytes=case.shared_bytes)
    bare = time.process_time() - start
    str(report.bottleneck)
    return report, (time.process_time() - start) / bare


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", choices=["open", "extra"], default="open")
    parser.add_argument("--match", action="append")
    options = parser.parse_args()
    folder = Path(__file__).parent / options.folder
    truth, failures = load_truth(folder, "h100"), []
    for case in load_cases(folder):
        if not (any(text in case.name for text in options.match) if options.match else case.name in EXPECTED):
            continue
        report, cost = diagnose(case, folder)
        verdict = report.bottleneck
        print(f"{case.name:28} {verdict.kind:14} {cost:3.1f}x  {verdict}", flush=True)
        if verdict.kind != EXPECTED.get(case.name, verdict.kind):
            failures.append(f"{case.name} should be limited by {EXPECTED[case.name]}")
        if cost > MOST_COST:
            failures.append(f"{case.name} costs more than {MOST_COST} predictions")
        if case.name in REPAIRED:
            measured = truth[REPAIRED[case.name]]["time_us"]
            error = verdict.time_without_us / measured - 1
            print(f"{'':28} {REPAIRED[case.name]} measures {measured:.1f} us: the promise is off by {error:+.0%}")
            if abs(error) > MOST_ERROR:
                failures.append(f"{case.name} promises a time that is off by more than {MOST_ERROR:.0%}")
    print("\n".join(failures) or "every check passed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
