import itertools

import numpy as np
import pytest

from warpsim.analysis.leaders import choose_leaders
from warpsim.analysis.plan import BlockCost, Budget, make_plan


@pytest.mark.parametrize("seed", range(200))
def test_a_plan_keeps_the_first_wave_and_the_tail_and_skips_whole_waves(seed):
    rng = np.random.default_rng(seed)
    sms, blocks = int(rng.integers(1, 200)), int(10 ** rng.uniform(0, 9))
    wave, longest = sms * int(rng.integers(1, 33)), int(10 ** rng.uniform(1, 8))
    plan = make_plan(BlockCost(8 * longest, 10 ** rng.uniform(0, 5), longest), blocks, wave, sms, Budget())
    kept = sum(map(len, plan.windows))
    assert plan.windows[0].start == 0 and plan.windows[-1].stop == blocks
    assert all(before.stop <= after.start for before, after in itertools.pairwise(plan.windows))
    assert (blocks - kept) % wave == 0
    assert kept * 8 * (plan.position_limit or longest) <= 2 * Budget().executed


def test_a_small_launch_is_kept_whole():
    plan = make_plan(BlockCost(1000, 10, 125), 5000, 1056, 132, Budget())
    assert plan.windows == (range(5000),) and plan.position_limit is None


@pytest.mark.parametrize("seed", range(10))
def test_leaders_do_their_share_of_uneven_work_and_include_the_straggler(seed):
    rng = np.random.default_rng(seed)
    work = rng.integers(50, 150, 20_000) * np.where(rng.random(20_000) < 0.03, 20, 1)
    work[19_990] = 9000
    leaders, group_of = choose_leaders(work, work, 16.5, 1056)
    assert group_of[leaders].tolist() == list(range(group_of[-1] + 1))
    assert 19_990 in leaders
    assert work[leaders].sum() * 16.5 == pytest.approx(work.sum(), rel=0.06)
