"""Counts by line and by instruction, against what follows from the source."""

import json

import numpy as np
import pytest

import warpsim
from warpsim.cli.app import invoke
from warpsim.report.lines import instructions_text, lines_text

INSTRUCTIONS = "smsp__inst_executed.sum"


def by_number(report):
    return {line.line: line for line in report.lines}


def test_sectors_passes_and_stalls_fall_on_their_lines(conflicted, line_of):
    rows, turn, columns = (by_number(conflicted)[line_of[name]] for name in ("rows", "turn", "columns"))
    requests = 512 * 512 // 32
    assert (rows.sectors, rows.ideal_sectors) == (4 * requests, 4 * requests)
    assert (rows.bank_passes, rows.ideal_bank_passes) == (requests, requests)
    assert (columns.bank_passes, columns.ideal_bank_passes) == (32 * requests, requests)
    assert columns.text.endswith("tile[x][y + r];  // columns")
    assert turn.stalls["barrier"] == pytest.approx(conflicted.stalls["barrier"], abs=1e-5)


def test_lines_and_instructions_add_up_to_the_launch(conflicted):
    for costs in (conflicted.lines, conflicted.instructions):
        assert sum(cost.executions for cost in costs) == conflicted.metrics[INSTRUCTIONS]
        assert sum(cost.warp_time for cost in costs) == pytest.approx(1, abs=1e-3)
    assert json.loads(conflicted.to_json())["line_counts"] == "exact"


def test_spills_stray_doubles_and_idle_lanes_are_found(profile, line_of):
    report = profile("sloppy", 2, 64, np.zeros(128, np.float32), np.zeros(128), 8)
    local, stray, meant = (by_number(report)[line_of[name]] for name in ("local", "stray", "meant"))
    assert local.spills == 4 and not stray.spills
    assert (stray.fp64, stray.stray_fp64, meant.fp64, meant.stray_fp64) == (4, True, 4, False)
    assert {each.active_lanes for each in report.instructions if "RED" in each.text or "ATOM" in each.text} == {8}
    assert "stray FP64" in lines_text(report) and "spill or local array" in instructions_text(report)


def test_where_warps_are_cut_short_only_their_loops_are_scaled_up(profile, sample_within):
    sample_within(simulated_on_one_sm=20_000)
    report = profile("chain", 8, 128, np.zeros(1024, np.float32), 32_000)
    assert report.simulated_share < 0.5
    assert report.instructions[0].executions == pytest.approx(8 * 4, rel=0.05)
    multiply_adds = sum(each.executions for each in report.instructions if each.text.startswith("FFMA"))
    assert multiply_adds == pytest.approx(8 * 4 * 32_000, rel=0.02)
    assert json.loads(report.to_json())["line_counts"] == "sampled"
    assert "Counts are sampled" in lines_text(report)


def test_source_text_is_what_was_compiled_however_it_was_saved(tmp_path):
    header, main = tmp_path / "my store.cuh", tmp_path / "café.cu"
    header.write_bytes(
        "\ufeff// ü\r\n\r\n__device__ void put(int* p) { atomicAdd(p + threadIdx.x, *p * 7); } // é\x1b[2J\r\n".encode()
    )
    main.write_bytes('\ufeff#include "my store.cuh"\r\n__global__ void k(int* p) { put(p); }\r\n'.encode())
    report = warpsim.load(main)["k"].profile(1, 32, [np.zeros(32, np.int32)])
    main.unlink(), header.unlink()
    assert [(line.file, line.line, line.text) for line in report.lines] == [
        (str(main), 2, "__global__ void k(int* p) { put(p); }"),
        (str(header), 3, "__device__ void put(int* p) { atomicAdd(p + threadIdx.x, *p * 7); } // é\x1b[2J"),
    ]
    assert "my store.cuh:3" in lines_text(report) and "\x1b" not in lines_text(report)


def test_the_command_prints_and_saves_every_view(tmp_path, capsys):
    page, trace = tmp_path / "a page.html", tmp_path / "trace.json"
    flags = ["--lines", "--sass", "--html", str(page), "--trace", str(trace)]
    assert invoke(["profile", "--example", "transpose", "--grid", "32x8", *flags]) == 0
    printed = capsys.readouterr().out
    assert "32x passes  out[" in printed and "32x passes  LDS" in printed
    assert "32-way bank conflict" in page.read_text()

    slices = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
    issues = [event for event in slices if event["cat"] == "issue"]
    assert sum(event["name"] == "BAR" for event in issues) == 2 * 8  # SM 0 gets two blocks
    assert len({(event["pid"], event["ts"]) for event in issues}) == len(issues)
    ends = {}
    for event in slices:  # Perfetto drops slices that overlap on a track
        assert round(1000 * event["ts"]) >= ends.get(event["tid"], 0)
        ends[event["tid"]] = round(1000 * (event["ts"] + event["dur"]))
