from pathlib import Path

import numpy as np
import pytest

import warpsim
from warpsim.errors import KernelFault

SOURCE = Path(__file__).with_name("waiting.cu")


@pytest.fixture(scope="module")
def module():
    return warpsim.load(SOURCE)


def test_a_grid_wide_barrier(module):
    data = np.arange(50, dtype=np.int32)
    module["rotate_across_grid"].run(50, 64, [data, 3])
    assert data.tolist() == np.roll(np.arange(50), -3).tolist()


def test_a_grid_wide_barrier_waits_for_every_other_block(module, execution, warps_of):
    warps = warps_of(execution(module["rotate_across_grid"], 4, 64, [np.zeros(4, np.int32), 1]), range(4))
    for block in range(4):
        sources = [source for _, source, _, _ in warps[block, 0]["waits"]]
        assert sorted(sources) == sorted([*(set(range(4)) - {block})] * 2)


def test_a_grid_too_large_for_its_barrier_is_told_so(module):
    one_sm = warpsim.gpu("h100", overrides={"sm_count": 1})
    with pytest.raises(KernelFault, match=r"(?s)deadlock.*3 more blocks cannot start.*only 2 at once"):
        module["rotate_across_grid"].run(5, 1024, [np.zeros(5, np.int32), 1], gpu=one_sm)


def test_tiles_of_two_warps(module):
    data = np.arange(128, dtype=np.int32)
    module["wide_tiles"].run(1, 128, [data], check=True)
    assert data.tolist() == [40] * 64 + [104] * 64


def test_failed_polls_leave_a_dependence_and_nothing_else(module, execution, warps_of):
    traced = execution(module["wait_for_next"], 6, 32, [np.zeros(6, np.int32)])
    warps = warps_of(traced, range(6))
    assert traced.blocks_communicate
    assert len({str(warps[block, 0]["runs"]) for block in range(5)}) == 1
    assert [[wait[1] for wait in warps[block, 0]["waits"]] for block in range(6)] == [[1], [2], [3], [4], [5], []]
    assert traced.counters.warp_instructions == sum(warp["executed"] for warp in warps.values())


def test_a_flag_that_nobody_sets_is_a_deadlock(module, line_of):
    one_sm = warpsim.gpu("h100", overrides={"sm_count": 1})
    with pytest.raises(KernelFault, match="deadlock") as fault:
        module["wait_for_next"].run(3, 1024, [np.zeros(3, np.int32)], gpu=one_sm)
    assert "waits in a loop" in str(fault.value)
    assert line_of(SOURCE, "spin") in str(fault.value)


def test_sleeping_for_ever_is_a_deadlock(module, line_of):
    with pytest.raises(KernelFault, match="deadlock") as fault:
        module["sleep_for_ever"].run(2, 64, [])
    assert line_of(SOURCE, "asleep") in str(fault.value)


def test_a_wait_that_times_out_is_no_deadlock(module):
    out = np.zeros(1, np.int32)
    module["give_up_by_exiting"].run(1, 32, [np.zeros(1, np.int32), out, 50])
    assert out[0] == 0


def test_every_thread_gets_the_lock(module):
    state = np.zeros(2, np.int32)
    module["lock"].run(3, 70, [state])
    assert state.tolist() == [0, 210]


def test_a_flag_in_shared_memory_orders_two_warps(module, execution, warps_of):
    out = np.zeros(1, np.int32)
    module["wait_for_last_warp"].run(1, 96, [out], check=True)
    assert out[0] == 42
    waits = warps_of(execution(module["wait_for_last_warp"], 1, 96, [out]), [0])[0, 0]["waits"]
    assert [(block, warp) for _, block, warp, _ in waits] == [(0, 2)]


@pytest.mark.parametrize("waiter", [0, 1])
def test_a_lane_that_keeps_waiting_lets_the_others_run(module, waiter):
    out = np.zeros(1, np.int32)
    module["wait_with_patience"].run(1, 2, [np.zeros(1, np.int32), out, waiter])
    assert out[0] == 7


def test_blocks_share_a_queue_evenly(module):
    taken = np.zeros(10, np.int32)
    module["share_work"].run(10, 1, [np.zeros(1, np.int32), taken, 1000])
    assert taken.sum() == 1000
    assert np.ptp(taken) <= 2


def test_a_deadlock_says_which_warp_waits_where(module, line_of):
    with pytest.raises(KernelFault, match="deadlock") as fault:
        module["mismatched_barriers"].run(1, 96, [])
    assert "warp 0 of block (0, 0, 0): waits at the barrier" in str(fault.value)
    assert line_of(SOURCE, "first") in str(fault.value)
