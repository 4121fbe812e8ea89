from pathlib import Path

import numpy as np
import pytest

import warpsim

GENERATIONS = ["t4", "h100", "rtx5090"]


@pytest.fixture(scope="module")
def module():
    return warpsim.load(Path(__file__).with_name("control.cu"))


def transformed(kernel, values, *arguments, gpu="h100"):
    data = np.array(values, np.int32)
    kernel.run(1, len(values), [data, *arguments], gpu=gpu)
    return data.tolist()


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_a_jump_table_sends_each_lane_its_own_way(module, gpu):
    t = np.arange(10, dtype=np.int32) * 11 + 5
    cases = [t[9], t[1] * 3, t[7] - 1, t[2] ^ t[3], t[4] + t[0], -t[5], t[6] << 2, t[8] // 7, 8]
    assert transformed(module["jump_table"], [*range(9)] * 5, t, gpu=gpu) == cases * 5


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_calls_through_a_pointer(module, gpu):
    expected = [3 * n if n & 1 else n + 1 for n in range(40)]
    assert transformed(module["call_through_pointer"], range(40), gpu=gpu) == expected


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_lanes_recurse_to_different_depths(module, gpu):
    fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
    depths = np.random.default_rng(0).integers(0, 12, 64)
    assert transformed(module["recurse"], depths, gpu=gpu) == [fibonacci[n] for n in depths]


def test_lanes_meet_again_after_loops_of_different_lengths(module):
    def steps(n):
        return 0 if n == 1 else 1 + steps(3 * n + 1 if n & 1 else n // 2)

    assert transformed(module["collatz"], range(1, 65)) == [steps(i + 1) + steps((i ^ 1) + 1) for i in range(64)]


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_each_mask_gathers_its_own_lanes(module, gpu):
    assert transformed(module["halves"], range(32), gpu=gpu) == [1000] * 16 + [16] * 16


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_a_shuffle_reaches_lanes_in_another_branch(module, gpu):
    data = np.arange(64, dtype=np.int32)
    module["shuffle_from_two_branches"].run(1, 32, [data], gpu=gpu)
    assert data[1:32:2].tolist() == [100 + n for n in range(0, 32, 2)]
    assert data[32::2].tolist() == [10 * n for n in range(1, 32, 2)]


def test_barriers_count_votes(module):
    assert transformed(module["count_at_barrier"], range(70)) == [24 * 100 + 10] * 70
    assert transformed(module["count_at_barrier"], [1] * 70) == [1] * 70


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_named_barriers_pass_work_between_two_warps(module, gpu):
    out = np.zeros(32, np.int32)
    module["named_barriers"].run(1, 96, [out, 5, 1], gpu=gpu)
    assert out.tolist() == [10 * lane for lane in range(32)]


def test_a_barrier_does_not_wait_for_threads_that_have_exited(module):
    assert transformed(module["exit_before_barrier"], range(128), 45) == [*range(44, -1, -1), *range(45, 128)]


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_threads_know_where_they_are(module, gpu):
    out = np.zeros((24, 105), np.uint32)
    module["identify"].run((2, 3, 4), (7, 5, 3), [out], gpu=gpu, shared_bytes=48)
    assert (out == np.arange(24)[:, None] * 1000 + np.arange(105) + warpsim.gpu(gpu).sm_count + 48).all()


def test_the_clock_advances(module):
    out = np.zeros(1, np.int64)
    module["wait_for_clock"].run(1, 1, [out])
    assert 5000 <= out[0] < 6000


@pytest.mark.parametrize("gpu", GENERATIONS)
def test_printf_comes_out_in_the_order_of_blocks(module, gpu, capsys):
    module["print"].run(2, 2, [np.frombuffer(b"ab\0", np.int8).copy()], gpu=gpu)
    lines = [f"{b}.{t} {1.5 * t:5.2f}|ab  |-1099511627776 0xff z%" for b in range(2) for t in range(2)]
    assert capsys.readouterr().out.splitlines() == lines
