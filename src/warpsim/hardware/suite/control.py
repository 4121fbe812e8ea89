"""The clock, launches, blocks, barriers, branches and the instruction caches."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from warpsim.hardware.benchmark import CLOCK, MB, Benchmark, Card, Run, between

_run = partial(Run, "control")


def benchmarks(card: Card) -> Iterator[Benchmark]:
    sms = card.sm_count
    yield between(CLOCK, "cycle", lambda cycles: _run("spin", 1, 32, (cycles,)), 100_000, 2_100_000, clock=None)
    yield Benchmark("launch", "launch of an empty kernel", None, _run("empty", 1, 32), 1)
    yield Benchmark("launch_and_miss", "launch that loads and stores", None, _run("load_and_store", sms, 32), 1)
    yield between("block_start", "empty block", lambda waves: _run("empty", waves * sms, 32), 50, 350, sms)

    def alone(name: str, kernel: str, threads: int) -> Benchmark:
        shared_bytes = card.shared_bytes_per_block
        run = partial(_run, kernel, block=threads, buffer_bytes=4 * MB, shared_bytes=shared_bytes)
        return between(name, "block, one at a time on each SM", lambda waves: run(waves * sms), 20, 220)

    yield alone("turnaround_1_warp", "empty", 32)
    yield alone("turnaround_32_warps", "empty", 1024)
    yield alone("turnaround_with_miss", "load_and_store", 32)

    def loop(name: str, unit: str, kernel: str, warps: int, many: int, each: int, *counts: int) -> Benchmark:
        return between(name, unit, lambda rounds: _run(kernel, 1, 32 * warps, (rounds, *counts)), 2, many, each)

    yield loop("barrier_1_warp", "barrier", "barriers", 1, 66, 64)
    yield loop("barrier_32_warps", "barrier", "barriers", 32, 18, 64)
    yield loop("short_loop", "iteration", "short_loop", 1, 2002, 1)
    yield loop("short_loop_32_warps", "iteration of every warp", "short_loop", 32, 2002, 1)
    yield loop("uniform_branch", "iteration", "two_ways", 1, 602, 1, 32, 1)
    yield loop("divergent_branch", "iteration", "two_ways", 1, 402, 1, 16, 1)
    yield loop("divergent_branch_32_warps", "iteration of every warp", "two_ways", 32, 202, 1, 16, 1)
    yield loop("loop_of_16_kb", "instruction", "straight_1024", 4, 42, 1024)
    yield loop("loop_of_64_kb", "instruction", "straight_4096", 4, 10, 4096)
    shorter, longer = (_run(f"straight_{length}", 1, 32, (1,)) for length in (1024, 4096))
    yield Benchmark("cold_code", "instruction, the first time", shorter, longer, 4096 - 1024)
