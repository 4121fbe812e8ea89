import numpy as np
import pytest

import warpsim
from warpsim.machines.catalog import built_in

SOURCE = """
extern "C" __global__ void scale(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

extern "C" __global__ void strided(float* x) {
    __shared__ float words[512];
    volatile float* mine = words + threadIdx.x * 16;
    float sum = 0;
    for (int i = 0; i < 16; i++) mine[i] = i;
    for (int i = 0; i < 4096; i++) sum += mine[i % 16];
    x[threadIdx.x] = sum;
}

extern "C" __global__ void greedy(float* x) {
    float kept[96];
    for (int i = 0; i < 96; i++) kept[i] = ((volatile float*)x)[i];
    for (int i = 0; i < 96; i++) ((volatile float*)x)[i] = kept[95 - i];
}
"""


@pytest.fixture(scope="module")
def module():
    return warpsim.compile(SOURCE, gpu="t4")


@pytest.mark.parametrize("name", [m.name for m in built_in() if m.fidelity == "projected"])
def test_a_stream_runs_near_each_projected_cards_bandwidth(module, name):
    machine = warpsim.gpu(name)
    x = np.zeros(max(machine.l2.size_kb * 1024 if machine.l2 else 0, 1 << 20), np.float32)  # four times the L2
    report = module["scale"].profile(x.size // 256, 256, [x], gpu=machine)
    assert 0.55 < 2 * x.nbytes / report.time_us / 1000 / machine.dram_gb_per_s < 1.1  # stores stay in L2
    assert any("register count" in note and "guess" in note for note in report.notes)


def test_a_native_card_guesses_no_registers(module):
    assert not module["scale"].profile(1, 32, [np.zeros(32, np.float32)], gpu="t4").notes


def test_bank_conflicts_follow_each_cards_banks(module):
    def cycles_a_load(name):
        return module["strided"].profile(1, 32, [np.zeros(32, np.float32)], gpu=name).cycles / 4096

    assert cycles_a_load("c1060") == pytest.approx(2 * 16 * 2, rel=0.1)  # half-warps, ways, cycles a pass
    assert cycles_a_load("gtx480") == pytest.approx(16 * 2, rel=0.1)


def test_a_card_with_few_registers_spills(module):
    fermi, kepler = (module["greedy"].profile(1, 32, [np.zeros(96, np.float32)], gpu=g) for g in ("gtx480", "k40"))
    assert fermi.setup.registers <= 63 < kepler.setup.registers
    assert fermi.setup.stack_bytes > kepler.setup.stack_bytes == 0


def test_a_launch_too_big_for_an_old_card_is_refused(module):
    with pytest.raises(warpsim.UsageError, match="1,024 threads, and the limit is 512"):
        module["scale"].profile(1, 1024, [np.zeros(1024, np.float32)], gpu="c1060")
