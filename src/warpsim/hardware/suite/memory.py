"""The L2, DRAM and global atomics."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from warpsim.hardware.benchmark import KB, LINE, MB, Benchmark, Card, Run, between
from warpsim.hardware.suite.walk import Walk

_LOADED_NS = 340  # of DRAM's bandwidth, in flight at once: enough to keep it about three quarters busy
_CHASE_STRIDE = 33 * LINE  # a new page every step, so that both partitions get their share
_SECTOR_STRIDE = LINE + 32  # a line for each lane, and every place in a line in turn


def benchmarks(card: Card) -> Iterator[Benchmark]:
    yield from _latencies(card)
    yield from _l2(card)
    yield from _dram(card)
    yield from _atomics(card)


def loaded_warps(card: Card) -> int:
    """Of one SM, in two blocks, with two lines in flight each."""
    return 2 * max(2, min(32, round(card.dram_gb_per_s * _LOADED_NS / (4 * LINE * card.sm_count))))


def _resident_bytes(card: Card) -> int:
    """So much stays in the L2, even where both partitions hold a copy."""
    return card.l2_bytes * 3 // 8


def _chase(name: str, kernel: str, steps: int, stride: int, swept: int, lanes: int = 1) -> Benchmark:
    size = max(KB, swept, steps * lanes * stride)
    return between(name, "step", lambda n: Run("memory", kernel, 1, 1024, (n, stride, swept, lanes), size), 8, steps)


def _scatter(name: str, kernel: str, blocks: int, span: int, few: int, many: int, together: int = 1) -> Benchmark:
    def run(rounds: int) -> Run:
        return Run("memory", kernel, blocks, 256, (rounds, span, together), span)

    return between(name, "random place", run, few, many, blocks * 256 * 8 / together)


def _relay(card: Card) -> Benchmark:
    """DRAM and the L2's write ports work side by side, but both load the link between the L2's partitions."""
    accesses = card.sm_count * 32 * 4  # of a round, four lines each

    def run(rounds: int) -> Run:
        return Run("memory", "relay", card.sm_count, 1024, (rounds,), (1 + rounds) * accesses * 4 * LINE)

    return between("l2_relay", "warp's load and store", run, 4, 14, accesses)


def _latencies(card: Card) -> Iterator[Benchmark]:
    stride = _CHASE_STRIDE
    steps = min(1000, _resident_bytes(card) // stride)
    yield _chase("chase_l1", "chase_l1", steps, 0, 0)
    yield _chase("chase_l2", "chase", steps, stride, steps * stride)
    yield _chase("chase_l2_16_lines", "chase", steps // 16, stride, steps * stride, 16)
    yield _chase("chase_dram", "chase", steps, stride, 0)
    yield _chase("chase_dram_16_lines", "chase", 400, stride, 0, 16)
    yield _chase("chase_three_quarters_of_l2", "chase", steps, stride, card.l2_bytes * 3 // 4)
    yield _chase("chase_atomic", "chase_atomic", steps, stride, steps * stride)
    yield _chase("chase_fence", "chase_fence", steps, stride, steps * stride)


def _l2(card: Card) -> Iterator[Benchmark]:
    sms, span = card.sm_count, _resident_bytes(card)
    one = Walk(1, span=MB // 2)
    yield one.benchmark("sm_read", "load_16x4", MB, 5 * MB)
    yield one.benchmark("sm_write", "store_16x4", MB, 2 * MB)
    yield replace(one, warps=8, stride=_SECTOR_STRIDE).benchmark("sm_read_sectors", "load_4x8", MB, 8 * MB)
    yield replace(one, warps=8, stride=_SECTOR_STRIDE).benchmark("sm_write_words", "store_4x8", MB, 4 * MB)
    every, sparse = Walk(sms, span=span), Walk(sms, warps=2, span=span, stride=_SECTOR_STRIDE)
    yield every.benchmark("l2_read", "load_16x4", 2 * span, 1.5 * MB * sms)
    yield every.benchmark("l2_write", "store_16x4", span, 0.7 * MB * sms)
    yield replace(every, span=span // 2).benchmark("l2_copy", "copy_16x4", span, 0.5 * MB * sms)
    yield sparse.benchmark("l2_read_sectors", "load_4x8", 2 * span, 4 * MB * sms)
    yield sparse.benchmark("l2_write_words", "store_4x8", span, 2 * MB * sms)
    yield replace(every, span=span // 4, stride=8).benchmark("l2_write_half_sectors", "store_4x8", span, MB * sms / 2)
    for name, sharers in (("l2_read_in_pairs", 2), ("l2_read_together", sms)):
        shared = Walk(sms // sharers * sharers, span=span // sharers * 2 // 3, sharers=sharers)
        yield shared.benchmark(name, "load_16x4", 2 * span, 1.5 * MB * sms)
    yield Walk(sms, span=0).benchmark("l2_read_one_line", "load_4x8", 0, 128 * KB * sms)
    yield _scatter("l2_random_read", "scattered_load", 4 * sms, span // 3, 2, 5)
    yield _relay(card)


def _dram(card: Card) -> Iterator[Benchmark]:
    sms, l2, moved = card.sm_count, card.l2_bytes, 2 * card.l2_bytes + 16 * MB
    every = Walk(sms)
    yield every.benchmark("dram_read", "load_16x4", l2, 3 * moved)
    yield every.benchmark("dram_write", "store_16x4", l2, moved)
    yield every.benchmark("dram_copy", "copy_16x4", l2, moved / 2)
    read, update = (Walk(sms, in_place=True).run(kernel, l2) for kernel in ("load_16x4", "copy_16x4"))
    yield Benchmark("dram_update_against_read", "warp's access", read, update, every.pieces(read))
    for stride in (32, 64, 128):
        yield Walk(sms, warps=16, stride=stride).benchmark(f"dram_read_every_{stride}", "load_4x8", 0, moved)
    yield Walk(sms, stride=8).benchmark("dram_write_half_sectors", "store_4x8", l2, moved / 2)
    yield Walk(sms, warps=1, stride=8).benchmark("dram_read_idle", "load_4x1", 0, 32 * KB * sms)
    yield Walk(2 * sms, loaded_warps(card) // 2, stride=8).benchmark("dram_read_loaded", "load_4x1", 4 * MB, moved)
    yield Walk(sms, warps=1).benchmark("dram_copy_idle", "copy_4x1", 0, 16 * KB * sms)
    yield Walk(2 * sms, loaded_warps(card) // 2).benchmark("dram_copy_loaded", "copy_4x1", l2, moved / 2)
    yield _scatter("dram_random_read", "scattered_load", 4 * sms, 10 * l2, 1, 2)
    yield _scatter("dram_random_write", "scattered_store", 4 * sms, 10 * l2, 6, 12, together=8)
    yield _scatter("dram_random_write_words", "scattered_store", 2 * sms, 10 * l2, 2, 3)


def _atomics(card: Card) -> Iterator[Benchmark]:
    sms, span = card.sm_count, _resident_bytes(card) // 4
    line, word = Walk(sms, warps=4, span=0), Walk(sms, warps=4, span=0, lanes=1)
    yield word.benchmark("atomic_one_word", "add_4x8", 0, 40_000 * LINE)
    yield word.benchmark("atomic_one_float", "add_float_4x8", 0, 20_000 * LINE)
    yield line.benchmark("atomic_one_line", "add_4x8", 0, 12_000 * LINE)
    yield Walk(sms, span=span).benchmark("atomic_stream", "add_4x8", span, MB * sms / 2)
    yield _scatter("atomic_random_1_kb", "scattered_add", sms, KB, 1, 2)
    yield _scatter("atomic_random_16_kb", "scattered_add", sms, 16 * KB, 1, 5)
    yield _scatter("atomic_random", "scattered_add", sms, span, 2, 10)
    yield _scatter("atomic_random_returning", "scattered_fetch_add", sms, span, 2, 10)
