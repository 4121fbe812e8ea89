import re
from pathlib import Path

import numpy as np
import pytest

from warpsim.errors import UsageError
from warpsim.machines import catalog
from warpsim.machines.catalog import built_in, gpu
from warpsim.machines.census import census

# The makers' FP32 figures, in GFLOP/s at the clock in each file.
PUBLISHED = {
    "c1060": 622, "gtx480": 1345, "gt520": 155.5, "gtx680": 3250, "k40": 4291, "gtx980": 4981, "gtx1080": 8873,
    "p100": 10610, "v100": 15670, "t4": 8141, "rtx2080ti": 13450, "a100": 19490, "a4000": 19170, "a6000": 38710,
    "rtx3090": 35580, "rtx4090": 82580, "l40": 90520, "h100": 66910, "h200": 66910, "b200": 74450, "rtx5090": 104800,
    "vega64": 12660, "epyc7742": 4608, "tr3990x": 5939,
}  # fmt: skip


def test_pipes_add_up_to_the_published_peaks():
    assert {machine.name: census(machine).peak_gflops for machine in built_in()} == pytest.approx(PUBLISHED, rel=1e-3)


def test_a_gpus_marketed_cores_are_its_fp32_lanes():
    assert [m.name for m in built_in() if m.marketed_cores != m.fp32_lanes] == ["epyc7742", "tr3990x"]


@pytest.mark.parametrize(("name", "threads"), [("c1060", 30720), ("gtx680", 16384), ("vega64", 163840)])
def test_resident_threads(name, threads):
    assert gpu(name).resident_threads == threads


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("NVIDIA GeForce RTX 4090", "rtx4090"),
        ("NVIDIA H100 80GB HBM3", "h100"),
        ("NVIDIA A100-SXM4-40GB", "a100"),
        ("NVIDIA RTX A6000", "a6000"),
        ("2080 Ti", "rtx2080ti"),
        ("GTX_680", "gtx680"),
        ("AMD Radeon RX Vega 64", "vega64"),
        *((machine.title, machine.name) for machine in built_in()),
    ],
)
def test_names_are_forgiving(spelling, name):
    assert gpu(spelling).name == name


@pytest.mark.parametrize("name", ["H100 PCIe", "A100 80GB", "L40S", "GTX 1080 Ti", ""])
def test_a_different_card_is_not_taken_for_a_known_one(name):
    with pytest.raises(UsageError, match="unknown GPU"):
        gpu(name)


def test_overrides_change_only_their_keys():
    changed = gpu("h100", overrides={"sm_count": np.int64(66), "l2.size_kb": 4096, "pipes": {"alu": {"lanes": 32}}})
    assert (changed.sm_count, changed.l2.size_kb, changed.pipes["alu"].lanes) == (66, 4096, 32)
    assert changed.l2.latency_cycles == gpu("h100").l2.latency_cycles
    assert (gpu("h100").sm_count, gpu("h100").fidelity, changed.fidelity) == (132, "validated", "native")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("sm_cont", 1, "unknown key sm_cont; did you mean sm_count?"),
        ("l2.sizekb", 1, "did you mean l2.size_kb?"),
        ("operations.fp23.passes", 1, "unknown key operations.fp23"),
        ("pipes.allu.lanes", 8, "no operation uses pipes.allu"),
        ("sm_count", 0, "sm_count cannot be 0"),
        ("sm_count", 1.5, "sm_count cannot be 1.5"),
        ("clock_mhz", float("nan"), "clock_mhz cannot be nan"),
        ("clock_mhz", "fast", "clock_mhz cannot be 'fast'"),
        ("dram_gb_per_s", 1e-300, "dram_gb_per_s cannot be 1e-300"),
        (3, 1, "unknown key 3"),
        ("dram.efficiency", 1.2, "dram.efficiency cannot be 1.2"),
        ("scheduler.policy", "fair", "choose from"),
        ("scheduler", 4, "scheduler is a section"),
        ("operations.fp32.pipes", ["fmma"], "operations.fp32.pipes cannot be ['fmma']"),
        ("limits.shared_kb", [64, 32], "must ascend"),
        ("l1.size_kb", 64, "must exceed it"),
        ("operations.fp32.also_holds", "fmma", "also_holds cannot be 'fmma'"),
        ("operations.fp32.instructions", 1 << 24, "instructions cannot be 16777216"),
        ("warp_size", 64, "needs warp_size = 32"),
    ],
)
def test_a_wrong_key_or_value_is_named(key, value, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        gpu("h100", overrides={key: value})


def test_a_users_file_extends_a_file_that_extends_a_product(tmp_path):
    (tmp_path / "half.toml").write_text('extends = "NVIDIA H100"\nsm_count = 66\nremove = ["tensor"]\n')
    mine = tmp_path / "ma carte é.toml"
    mine.write_bytes('\ufeffformat = 1\r\nextends = "half.toml"  # à moi\r\n[l2]\r\nsize_kb = 1024\r\n'.encode())
    machine = gpu(str(mine))
    assert (machine.name, machine.sm_count, machine.l2.size_kb, machine.tensor) == ("ma carte é", 66, 1024, None)
    assert (machine.fidelity, machine.marketed_cores) == ("native", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "has format 2"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "h101"', "unknown GPU 'h101'"),
        ('extends = "gone.toml"', "cannot read"),
        ("extends = 3", "extends must be"),
        ('extends = "hopper"', "is missing"),
        ('extends = "t4"\nremove = ["l3"]', "cannot remove l3"),
        ("sm_count = = 3", "not valid TOML"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="nested"),
        pytest.param("#" * (2 << 20), "larger than the limit", id="huge"),
        ('extends = "a\\u0000.toml"', "cannot read"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        gpu(tmp_path / "mine.toml")


def test_every_source_key_is_resolved_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "machines.md").read_text()
    files = Path(catalog.__file__).parent.glob("*/*.toml")
    cited = {key for path in files for key in re.findall(r"\[([A-Z][A-Z0-9]+)\]", path.read_text())}
    assert {key for key in cited if f"| {key} |" not in page} == set()
