import json
from pathlib import Path

import pytest

from warpsim.cli.app import invoke
from warpsim.experiments import bandwidth
from warpsim.experiments.catalog import EXPERIMENTS
from warpsim.experiments.study import Experiment, conduct
from warpsim.machines.catalog import gpu

RECORDING = Path(__file__).parents[2] / "validation" / "open" / "h100.json"


@pytest.fixture(scope="module")
def recorded_us():
    return {name: case["time_us"] for name, case in json.loads(RECORDING.read_text())["cases"].items()}


def study(name, index, *gpus, find=gpu):
    """One table of an experiment."""
    return conduct(Experiment("", EXPERIMENTS[name].studies[index : index + 1]), gpus, find).tables[0]


def few_sms(name):
    """These launches grow with the SM count and barely touch memory, so a few SMs take as long as all of them."""
    return gpu(name, overrides={"sm_count": 4})


def test_an_h100_does_not_overlap_integer_and_float_warps(recorded_us):
    table = study("int-float", 0, "h100", find=few_sms)
    for row in table.rows:
        recorded = recorded_us[f"mix_half_{row['integer']}"] / recorded_us[f"mix_all_{row['integer']}"]
        assert row["time_ratio"] == pytest.approx(recorded, rel=0.1)
    assert "the scheduler stays on an FP32 warp" in table.conclusions["h100"]


def test_separate_units_overlap_without_dual_issue():
    table = study("int-float", 1, "gtx480", "t4")
    ratios = {(row["gpu"], row["integer"]): row["time_ratio"] for row in table.rows}
    expected = {("gtx480", "iadd"): 1, ("gtx480", "imad"): 0.75, ("t4", "iadd"): 0.5, ("t4", "imad"): 1}
    assert ratios == pytest.approx(expected, rel=0.03)
    assert "separate units are enough" in table.conclusions["t4"]
    assert "iadd gains nothing" in table.conclusions["gtx480"]


def test_thin_blocks_and_divergence_match_the_recording(recorded_us):
    (sizes,), (paths,) = (study("thin-blocks", index, "h100", find=few_sms).rows for index in (0, 1))
    for size in (1, 32, 256):
        assert sizes[f"blocks_of_{size}_us"] == pytest.approx(recorded_us[f"block_of_{size}"], rel=0.15)
    for ways in (1, 2, 4):
        assert paths[f"{ways}_way_us"] == pytest.approx(recorded_us[f"diverge_{ways}"], rel=0.15)


def test_a_cpu_loses_less_to_divergence_and_runs_no_kernel():
    kernels, _, masked = conduct(EXPERIMENTS["thin-blocks"], ["epyc7742", "vega64"]).tables
    assert [row["converged"] / row["all_apart"] for row in masked.rows] == [8, 64]
    assert not kernels.rows
    assert "does not run CUDA kernels" in kernels.conclusions["vega64"]


def test_sines_match_the_recording(recorded_us):
    sfu, fp32, fp64 = study("transcendentals", 1, "h100", find=few_sms).rows
    predicted = {
        "sine_sfu": sfu["small_angles_us"],
        "sine_fp32": fp32["small_angles_us"],
        "sine_fp32_huge": fp32["huge_angles_us"],
        "sine_fp64": fp64["small_angles_us"],
    }
    assert predicted == pytest.approx({name: recorded_us[name] for name in predicted}, rel=0.15)


def test_a_copy_on_the_gtx_480_gets_the_bandwidth_that_clpeak_measured():
    # clpeak's 155.74 GB/s, with 4-byte loads.
    assert bandwidth.copy_gb_per_s(gpu("gtx480"), 4) == pytest.approx(155.74, rel=0.15)


def test_wide_loads_move_a_gt_520s_limit_to_dram():
    conclusion = study("bandwidth", 0).conclusions["gt520"]
    assert conclusion.startswith("1-byte loads are limited by latency")
    assert conclusion.endswith("16-byte loads are limited by DRAM.")


def test_latency_hiding_obeys_littles_law():
    fermi, cpu = study("latency-hiding", 0, "gtx480", "epyc7742").rows
    assert (fermi["1_chain"], fermi["2_chains"]) == (18, 10)  # 18 cycles at one instruction a cycle, in pairs of warps
    assert (cpu["4_chains"], cpu["8_chains"]) == (None, 2)  # two pipes of 5 cycles need 10 chains in all


def test_registers_are_divided_among_blocks():
    rows = study("registers", 0, "gtx480").rows
    assert [(row["registers"], row["blocks"]) for row in rows] == [(16, 6), (20, 6), (32, 4), (40, 3), (63, 2)]


def test_a_conclusion_follows_the_run(capsys):
    assert invoke(["experiment", "dual-issue", "--gpu", "gtx680"]) == 0
    assert "64 of its 192 lanes are idle" in capsys.readouterr().out
    assert invoke(["experiment", "dual-issue", "--gpu", "gtx680", "--set", "scheduler.count=6", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"][0]["conclusions"]["gtx680"].startswith("96 of its 288")
