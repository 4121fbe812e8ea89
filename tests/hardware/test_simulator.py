"""The microbenchmarks on the simulator, against the cards. `warpsim calibrate --compare` runs them all."""

import functools
from pathlib import Path

import pytest
from msgspec.structs import replace

import warpsim
from warpsim.hardware import suite
from warpsim.hardware.recording import Recording
from warpsim.hardware.simulator import Simulator, error_of
from warpsim.toolchain.compiler import compile_cubin

RECORDINGS = Path(__file__).parents[2] / "validation" / "calibration"
ON_THE_H100 = """
    barrier_32_warps divergent_branch fp32_and_shift_rate three_registers special_latency shared_latency
    shared_load_conflicting shared_load_wide_broadcast shared_atomic_colliding l1_load_32_lines sm_write_words
    l2_write_words tensor_warpgroup constant_new_piece constant_operand_reload
"""
ON_BOTH = """
    launch block_start turnaround_32_warps chase_l2 chase_dram chase_three_quarters_of_l2 l2_read_sectors
    dram_read_every_64 dram_read_idle atomic_one_word atomic_one_line
"""


@functools.cache
def pair(gpu):
    return Simulator(warpsim.gpu(gpu)), Recording.load(RECORDINGS / f"{gpu}.json")


@pytest.mark.parametrize(
    ("gpu", "name"),
    [
        *(("h100", name) for name in (ON_THE_H100 + ON_BOTH).split()),
        *(("h200", name) for name in ON_BOTH.split()),
    ],
)
def test_the_simulator_is_within_a_tenth_of_the_card(gpu, name):
    simulator, card = pair(gpu)
    assert abs(error_of(card.benchmarks()[name], simulator, card)) < 0.1


def test_a_wrong_machine_is_noticed():
    _, card = pair("h100")
    simulator = Simulator(warpsim.gpu("h100", overrides={"l2.latency_cycles": 400}))
    assert error_of(card.benchmarks()["chase_l2"], simulator, card) > 0.3


@pytest.mark.parametrize("capability", [75, 120])
def test_the_kernels_compile_for_the_oldest_and_the_newest_card(capability):
    card = replace(pair("h100")[1].card, compute_capability=capability)
    kernels = {(run.source, run.kernel) for benchmark in suite.benchmarks(card).values() for run in benchmark.runs}
    cubins = {source: compile_cubin(source, capability) for source in dict(kernels)}
    assert all(f".text.{kernel}\0".encode() in cubins[source] for source, kernel in kernels)
