import random
import re

import pytest

from warpsim.analysis.mix import mix
from warpsim.analysis.mix_loops import ARITHMETIC
from warpsim.errors import UnsupportedError, UsageError
from warpsim.machines.catalog import built_in, gpu


def total(*args, **options):
    return sum(mix(*args, **options).per_clock.values())


@pytest.mark.parametrize(
    ("name", "operations", "chains", "published"),
    [
        ("c1060", ["ffma"], 1, 8),
        ("c1060", ["fmul"], 1, 11.2),
        ("c1060", ["sfu"], 1, 2),
        ("c1060", ["dfma"], 1, 1),
        ("gtx480", ["ffma"], 1, 32),
        ("gt520", ["ffma"], 1, 32),
        ("gt520", ["ffma"], 2, 48),
        ("gtx680", ["ffma"], 1, 126),
        ("gtx680", ["ffma"], 2, 166),
        ("gtx680", ["iadd"], 2, 160),
        ("gtx980", ["imad"], 1, 41),
        ("gtx1080", ["ffma"], 1, 128),
        ("gtx1080", ["ffma", "iadd"], 1, 128),
        *((name, ["ffma"], 1, 64) for name in ("v100", "t4")),
        *((name, ["ffma", "iadd"], 1, 128) for name in ("v100", "t4")),
        *((name, [["ffma"], ["iadd"]], 1, 128) for name in ("v100", "t4")),
        *((name, ["ffma", "imad"], 1, 64) for name in ("v100", "t4")),
        ("rtx3090", ["ffma"], 1, 128),
        ("rtx3090", ["iadd"], 1, 64),
        ("rtx3090", ["ffma", "iadd"], 1, 128),
        ("vega64", ["ffma"], 8, 64),
        ("epyc7742", ["ffma"], 8, 16),
    ],
)
def test_published_rates_emerge(name, operations, chains, published):
    assert total(name, operations, chains=chains) == pytest.approx(published, rel=0.1)


@pytest.mark.parametrize(
    ("name", "overrides", "operations", "chains", "expected"),
    [
        ("gt520", {"scheduler.issue_width": 1}, ["ffma"], 4, 32),
        ("gtx680", {"scheduler.issue_width": 1}, ["ffma"], 4, 128),
        ("t4", {"operations.int_add.pipes": ["fma"]}, ["ffma", "iadd"], 2, 64),
        ("t4", {"operations.int_multiply.pipes": ["alu"]}, [["ffma"], ["imad"]], 2, 128),
        ("t4", {"pipes.fma.lanes": 8}, ["ffma"], 2, 32),
        ("c1060", {"operations.fp32_multiply.pipes": ["core"]}, ["fmul"], 1, 8),
    ],
)
def test_rates_follow_the_mechanism(name, overrides, operations, chains, expected):
    assert total(gpu(name, overrides=overrides), operations, chains=chains) == pytest.approx(expected, rel=0.01)


def test_one_warp_runs_at_its_chains_over_the_latency():
    for chains in (1, 2, 3):
        result = mix("gtx480", ["ffma"], warps=1, chains=chains)
        assert result.per_clock["ffma"] == pytest.approx(32 * chains / 18, rel=0.01)
        assert result.limiter == "latency"


def test_groups_on_separate_pipes_keep_their_own_rates():
    assert mix("t4", [["ffma"], ["dfma"]]).per_clock == pytest.approx({"ffma": 64, "dfma": 2}, rel=0.05)


def test_groups_on_one_pipe_share_it_evenly():
    assert mix("gtx1080", [["ffma"], ["iadd"]]).per_clock == pytest.approx({"ffma": 64, "iadd": 64}, rel=0.01)


def test_the_examples_do_what_their_comments_say():
    assert [total("barrel", ["ffma"], warps=warps) for warps in (4, 16)] == pytest.approx([0.25, 1], rel=0.01)
    assert [total(name, ["ffma"]) / 16 for name in ("smt8", "epyc7742")] == pytest.approx([0.8, 0.2], rel=0.01)


@pytest.mark.parametrize("name", ["c1060", "a100", "vega64", "epyc7742"])
def test_loads_from_dram_reach_its_bandwidth(name):
    machine = gpu(name)
    result = mix(machine, ["load_dram:16"], chains=16)
    gb_per_s = 16 * result.per_clock["load_dram:16"] * machine.sm_count * machine.clock_mhz / 1000
    assert gb_per_s == pytest.approx(machine.dram_gb_per_s * machine.dram.efficiency, rel=0.03)
    assert result.limiter == "dram"


@pytest.mark.parametrize("level", ["shared", "l1", "l2", "dram"])
def test_a_lone_chain_of_loads_sees_its_levels_latency(level):
    machine = gpu("t4")
    cycles = 32 / total(machine, [f"load_{level}"], warps=1)
    assert cycles == pytest.approx(getattr(machine, level).latency_cycles, rel=0.15)


def test_no_mix_outruns_the_lanes_or_the_schedulers():
    rng = random.Random(3)
    for machine in built_in():
        names = rng.choices([name for name in ARITHMETIC if ARITHMETIC[name] in machine.operations], k=3)
        result = mix(machine, names, chains=rng.randint(1, 8), warps=rng.randint(1, machine.limits.warps))
        scheduler = machine.scheduler
        issue_rate = scheduler.count * scheduler.issue_width / scheduler.issue_interval_cycles
        assert sum(result.per_clock.values()) <= 1.01 * issue_rate * machine.warp_size
        for name, rate in result.per_clock.items():
            assert 0 < rate <= 1.01 * machine.lanes_per_sm(ARITHMETIC[name])


@pytest.mark.parametrize(
    ("name", "operations", "options", "error", "message"),
    [
        ("t4", ["fma"], {}, UsageError, "unknown operation 'fma'"),
        ("t4", "ffma", {}, UsageError, "must be a list"),
        ("t4", [], {}, UsageError, "at least one operation"),
        ("t4", ["ffma", ["iadd"]], {}, UsageError, "unknown operation ['iadd']"),
        ("t4", ["ffma"], {"warps": 33}, UsageError, "more than the 32"),
        ("t4", ["ffma"], {"chains": 0}, UsageError, "chains must be"),
        ("t4", ["ffma"], {"chains": 256}, UsageError, "255 registers"),
        ("t4", [["ffma"], ["iadd"]], {"warps": 3}, UsageError, "equal groups"),
        ("epyc7742", ["sfu"], {}, UnsupportedError, "no unit for sfu"),
        ("c1060", ["load_l2"], {}, UnsupportedError, "no L2"),
    ],
)
def test_refusals(name, operations, options, error, message):
    with pytest.raises(error, match=re.escape(message)):
        mix(name, operations, **options)
