"""The L2, DRAM and global atomics."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from warpsim.hardware.benchmark import KB, MB, Benchmark, Card, Run, between

LINE = 128
_LOADED_NS = 225  # of DRAM's bandwidth, in flight at once: enough to keep it a little over half busy
_CHASE_STRIDE = 33 * LINE  # a new page every step, so that both partitions get their share
_CHASE_STEPS = 480


def benchmarks(card: Card) -> Iterator[Benchmark]:
    yield from _latencies(card)
    yield from _l2(card)
    yield from _dram(card)
    yield from _atomics(card)


def loaded_warps(card: Card) -> int:
    """Of one SM, with two lines in flight each."""
    return max(2, min(32, round(card.dram_gb_per_s * _LOADED_NS / (2 * LINE * card.sm_count))))


@dataclass(frozen=True)
class _Walk:
    """Warps that take consecutive pieces of memory."""

    blocks: int
    span: int  # a power of two, after which they start again
    warm_bytes: int  # walked over in both runs
    warps: int = 32

    def __call__(
        self,
        name: str,
        kernel: str,
        pieces: float,
        *,
        stride: int = 0,
        lanes: int = 32,
        step: int = 0,
        sharers: int = 1,
    ) -> Benchmark:
        """A kernel's name ends in the bytes of a lane's access, and the accesses that a warp has in flight."""
        width, in_flight = map(int, kernel.rpartition("_")[2].split("x"))
        stride = stride or width
        step = step or max(LINE, lanes * stride)
        each = self.blocks * self.warps * in_flight
        few = max(1, math.ceil(self.warm_bytes * sharers / (each * step)))
        many = few + math.ceil(pieces / each)
        size = min(self.span, many * each * step) + (self.span if kernel.startswith("copy") else 0)

        def run(rounds: int) -> Run:
            counts = (rounds, self.span, step, stride, lanes, sharers)
            return Run("memory", kernel, self.blocks, 32 * self.warps, counts, size + 64 * KB)

        return between(name, "warp's access", run, few, many, each)


def _scatter(name: str, kernel: str, blocks: int, span: int, few: int, many: int) -> Benchmark:
    def run(rounds: int) -> Run:
        return Run("memory", kernel, blocks, 256, (rounds, span), span)

    return between(name, "lane's access", run, few, many, blocks * 256 * 8)


def _latencies(card: Card) -> Iterator[Benchmark]:
    def chase(name: str, kernel: str, stride: int, swept: int) -> Benchmark:
        def run(steps: int) -> Run:
            return Run("memory", kernel, 1, 1024, (steps, stride, swept), max(swept, chased))

        return between(name, "step", run, 8, _CHASE_STEPS)

    chased = _CHASE_STEPS * _CHASE_STRIDE
    yield chase("chase_l1", "chase_l1", 0, 0)
    yield chase("chase_l2", "chase", _CHASE_STRIDE, chased)
    yield chase("chase_dram", "chase", _CHASE_STRIDE, 0)
    yield chase("chase_three_quarters_of_l2", "chase", _CHASE_STRIDE, card.l2_bytes * 3 // 4)
    yield chase("chase_atomic", "chase_atomic", _CHASE_STRIDE, chased)
    yield chase("chase_fence", "chase_fence", _CHASE_STRIDE, chased)


def _resident_span(card: Card) -> int:
    """It stays in the L2, even where both partitions hold a copy of it and of a second one."""
    return 1 << (card.l2_bytes // 6).bit_length() - 1


def _l2(card: Card) -> Iterator[Benchmark]:
    sms, span = card.sm_count, _resident_span(card)
    one, every = _Walk(1, 512 * KB, 512 * KB), _Walk(sms, span, 2 * span)
    yield one("sm_read", "load_16x4", 8000)
    yield one("sm_read_sectors", "load_4x8", 1500, stride=LINE)
    yield one("sm_write", "store_16x4", 3000)
    yield one("sm_write_words", "store_4x8", 750, stride=LINE)
    yield every("l2_read", "load_16x4", 2500 * sms)
    yield every("l2_read_sectors", "load_4x8", 700 * sms, stride=LINE)
    yield every("l2_write", "store_16x4", 1300 * sms)
    yield every("l2_write_words", "store_4x8", 400 * sms, stride=LINE)
    yield every("l2_write_half_sectors", "store_4x8", 2000 * sms, stride=8)
    yield every("l2_copy", "copy_16x4", 1000 * sms)
    yield _Walk(sms, span // 8, span // 4)("l2_read_together", "load_16x4", 3000 * sms, sharers=sms)
    yield _Walk(sms, LINE, 0)("l2_read_one_line", "load_4x8", 1000 * sms)
    yield _scatter("l2_random_read", "scattered_load", 4 * sms, span, 2, 5)


def _dram(card: Card) -> Iterator[Benchmark]:
    sms, warps, moved = card.sm_count, loaded_warps(card), 2 * card.l2_bytes + 16 * MB
    span = 1 << (4 * moved).bit_length()
    reader, writer = _Walk(sms, span, 4 * MB), _Walk(sms, span, card.l2_bytes)
    yield reader("dram_read", "load_16x4", moved / 512)
    yield writer("dram_write", "store_16x4", moved / 512)
    yield _Walk(sms, span // 2, card.l2_bytes)("dram_copy", "copy_16x4", moved / 1024)
    for stride in (32, 64, 128):
        yield reader(f"dram_read_every_{stride}", "load_4x8", moved / 32 / stride, stride=stride)
    yield writer("dram_write_half_sectors", "store_4x8", moved / 512, stride=8)
    yield _Walk(sms, span, 0, warps=1)("dram_read_idle", "load_4x1", 100 * sms, stride=8)
    yield _Walk(sms, span, 4 * MB, warps)("dram_read_loaded", "load_4x1", moved / 256, stride=8)
    yield _Walk(sms, span // 2, card.l2_bytes, warps)("dram_copy_loaded", "copy_4x1", moved / 512)
    yield _scatter("dram_random_read", "scattered_load", 4 * sms, span, 1, 2)
    yield _scatter("dram_random_write", "scattered_store", 2 * sms, span, 2, 3)


def _atomics(card: Card) -> Iterator[Benchmark]:
    sms, span = card.sm_count, _resident_span(card) // 2
    hot = _Walk(sms, LINE, 0, warps=4)
    yield hot("atomic_one_word", "add_4x8", 40_000, lanes=1)
    yield hot("atomic_one_float", "add_float_4x8", 20_000, lanes=1)
    yield hot("atomic_one_line", "add_4x8", 12_000)
    yield _Walk(sms, span, span)("atomic_stream", "add_4x8", 4000 * sms)
    yield _scatter("atomic_random_1_kb", "scattered_add", sms, KB, 1, 2)
    yield _scatter("atomic_random_16_kb", "scattered_add", sms, 16 * KB, 1, 5)
    yield _scatter("atomic_random", "scattered_add", sms, span, 2, 10)
