"""Shared memory, shuffles, the L1 and the constant caches."""

from __future__ import annotations

from collections.abc import Iterator

from warpsim.hardware.benchmark import KB, Benchmark, Card, Run, between

_ROUND = 32


def benchmarks(card: Card) -> Iterator[Benchmark]:
    for name in ("shared", "l1", "shuffle", "constant"):
        yield _rounds(f"{name}_latency", "dependent instruction", f"{name}_chain", 1, 64, ())
    yield _rounds("shuffle_rate", "instruction on one SM", "shuffle_chain", 32, 48, ())
    yield _rate("shared_load", "shared_load_4", 48, stride=4)
    yield _rate("shared_load_conflicting", "shared_load_4", 4, stride=128)
    yield _rate("shared_load_wide", "shared_load_16", 16, stride=16)
    yield _rate("shared_load_wide_broadcast", "shared_load_16", 32, stride=16, lanes_together=8)
    yield _rate("shared_store", "shared_store_4", 48, stride=4)
    yield _rate("shared_atomic", "shared_atomic", 32, stride=4)
    yield _rate("shared_atomic_colliding", "shared_atomic", 8, stride=4, lanes_together=8)
    yield _rate("l1_load", "l1_load_4", 48, stride=4)
    yield _rate("l1_load_wide", "l1_load_16", 16, stride=16)
    yield _rate("l1_load_32_lines", "l1_load_4", 8, stride=132)
    yield _rate("l1_load_conflicting", "l1_load_4", 4, stride=128)
    yield _rate("constant_load", "constant_load", 32, stride=0)
    yield _rate("constant_load_8_addresses", "constant_load", 4, stride=4, lanes_together=4)
    yield _rounds("local_store", "instruction on one SM", "local_store", 8, 48, (0,))
    yield from _constant_misses(card.sm_count)
    yield _phases("four_loads", card)
    yield _phases("four_loads_and_barrier", card)


def _rate(name: str, kernel: str, rounds: int, *, stride: int, lanes_together: int = 1) -> Benchmark:
    return _rounds(name, "instruction on one SM", kernel, 32, rounds, (stride, lanes_together))


def _rounds(name: str, unit: str, kernel: str, warps: int, more: int, counts: tuple[int, ...]) -> Benchmark:
    def run(rounds: int) -> Run:
        return Run("on_chip", kernel, 1, 32 * warps, (rounds, *counts), shared_bytes=4 * KB)

    return between(name, unit, run, 2, 2 + more, _ROUND * warps)


def _constant_misses(sms: int) -> Iterator[Benchmark]:
    """On every SM at once, as in a real kernel, because SMs share the cache behind their small ones."""

    def loads(name: str, stride: int, many: int) -> Benchmark:
        return between(name, "step", lambda n: Run("on_chip", "constant_stride", sms, 32, (n, stride)), 12, many)

    def operands(name: str, warps: int, lines: int, many: int) -> Benchmark:
        def run(steps: int) -> Run:
            return Run("on_chip", "constant_operands", warps * sms, 32, (steps, lines))

        return between(name, "operand on one SM", run, 512, many, warps)

    yield loads("constant_same_line", 0, 512)
    yield loads("constant_new_line", 64, 512)
    yield loads("constant_new_piece", 256, 128)
    yield operands("constant_operand", 1, 1, 2048)
    yield operands("constant_operand_reload", 1, 128, 1536)
    yield operands("constant_operand_8_warps", 8, 128, 1536)


def _phases(kernel: str, card: Card) -> Benchmark:
    """Many waves of short blocks: in a single wave, some blocks would run ahead and leave the rest to finish alone."""
    warps, rounds = 8, 4

    def run(waves: int) -> Run:
        return Run("on_chip", kernel, waves * card.sm_count, 32 * warps, (rounds,), shared_bytes=4 * KB)

    return between(kernel, "warp's four shared loads", run, 16, 56, warps * rounds * _ROUND / 4)
