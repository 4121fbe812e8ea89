import json
import os
import shutil
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

from warpsim.cli.app import invoke
from warpsim.cli.exits import Exit
from warpsim.hosts.programs import build

HERE = Path(__file__).parent
FILES = [str(HERE / "scenes.cu"), str(HERE / "helper.c")]

pytestmark = pytest.mark.skipif(
    not (shutil.which("g++") and list(metadata.distributions(name="nvidia-cuda-nvcc"))), reason="needs nvcc and g++"
)


@pytest.fixture
def scene(capfd):
    def play(*arguments, command="run", options=()):
        status = invoke([command, *FILES, "--gpu", "t4", *options, "--", *arguments])
        return status, *capfd.readouterr()

    return play


@pytest.mark.parametrize("name", ["pointers", "variables", "pitched", "streams"])
def test_a_scene_passes_its_own_checks(scene, name):
    assert scene(name) == (0, "", "")


def test_output_status_and_arguments_are_the_programs_own(scene):
    assert scene("output", "a b", "--gpu", "x.cu") == (42, "before\nduring\nfrom the GPU\n", "[a b][--gpu][x.cu]")


def test_device_queries_describe_the_chosen_gpu(scene):
    _, out, _ = scene("device", options=["--set", "sm_count=20"])
    assert out == "1 Tesla T4 7.5, 20 SMs at 1590000 kHz, 16 GB at 320 GB/s, 65536, 4, 20 x 1024\n"


def test_errors_come_back_as_codes_and_a_fault_is_explained(scene):
    status, out, err = scene("errors", command="profile")
    assert status == 0
    assert out.startswith("cudaErrorIllegalAddress: an illegal memory access was encountered\n")
    assert "add was not launched (cudaErrorInvalidConfiguration)" in out
    assert "scenes.cu:22" in err
    assert "at byte 128 of `cudaMalloc number 1`, which has 128 bytes" in err


def test_events_see_warm_caches_and_launches_that_only_look_alike(scene):
    times = np.array(scene("times")[1].split(), float).reshape(4, 4)
    cold, warm, again, flushed = times[0]
    (short, long), (plain, conflicted), (spread, contended) = times[1:, 2:]
    assert warm < 0.8 * cold
    assert again == pytest.approx(warm, rel=0.02)
    assert flushed == pytest.approx(cold, rel=0.001)
    assert long > 5 * short  # the same arguments, with other data
    assert conflicted > 2 * plain  # the same counts, with other arguments
    assert contended > 2 * spread  # the same counts and arguments, with other data


def test_every_launch_is_executed_but_few_are_simulated(scene):
    status, out, err = scene("repeat", command="profile", options=["--json"])
    (kernel,) = json.loads(out)["kernels"]
    assert (status, err) == (0, f"{sum(range(300))}\n")
    assert (kernel["name"], kernel["launches"]) == ("add", 300)
    assert kernel["simulated_launches"] < 25
    assert kernel["time_us"] == pytest.approx(300 * kernel["report"]["time_us"], rel=0.02)


def test_a_kernel_that_reads_the_clock_is_flagged(scene):
    assert "#1: The kernel reads the clock" in scene("clock", command="profile")[1]


def test_a_crash_keeps_the_report(scene):
    status, out, err = scene("crash", command="profile")
    assert status == 139
    assert "Segmentation fault" in err
    assert "in 300 launches, until it was stopped" in out
    assert "Launch overhead" in out


def test_a_missing_call_is_named(scene):
    status, out, err = scene("missing")
    assert (status, out) == (Exit.UNSUPPORTED, f"{sum(range(300))}\n")
    assert "calls cudaGraphLaunch" in err


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("#include <cublas_v2.h>\nint main() {}", Exit.UNSUPPORTED, "uses cuBLAS (cublas_v2.h)"),
        ("int cuInit(int);\nint main() { cuInit(0); }", Exit.UNSUPPORTED, "driver API (cuInit)"),
        ("int main() { nonsense }", Exit.COMPILE_ERROR, "nonsense"),
    ],
)
def test_what_cannot_be_built_is_explained(tmp_path, capfd, source, status, words):
    (tmp_path / "app.c").write_text(source)
    assert invoke(["run", str(tmp_path / "app.c")]) == status
    assert words in capfd.readouterr().err


def test_a_program_is_compiled_again_only_when_a_header_changes(tmp_path, monkeypatch):
    folder = tmp_path / "mes données"
    folder.mkdir()
    (folder / "app.c").write_text('\ufeff#include "status.h"\r\nint main() { return STATUS; }\r\n')
    command = ["run", str(folder / "app.c")]
    for status in (3, 7):
        (folder / "status.h").write_text(f"#define STATUS {status}\n")
        assert invoke(command) == status
    monkeypatch.setattr(build, "_nvcc", None)
    assert invoke(command) == 7


@pytest.mark.parametrize(
    ("words", "message"),
    [(["100"], "go after `--`"), (["--shared-bytes", "4"], "--shared-bytes applies to one kernel")],
)
def test_a_confused_command_is_refused(capfd, words, message):
    assert invoke(["run", FILES[0], *words]) == Exit.USAGE
    assert message in capfd.readouterr().err


def test_a_missing_host_compiler_is_named(capfd, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert invoke(["run", *FILES]) == Exit.UNSUPPORTED
    assert "need g++" in capfd.readouterr().err


def test_relocatable_device_code_is_linked(tmp_path, capfd):
    (tmp_path / "shapes.cu").write_text("""
        struct Shape { __device__ virtual int corners() = 0; };
        struct Square : Shape { __device__ int corners() { return 4; } };
        __device__ void* square() { return new Square; }
    """)
    (tmp_path / "app.cu").write_text("""
        #include <cstdio>
        struct Shape { __device__ virtual int corners() = 0; };
        __device__ void* square();
        __device__ void* kept;
        __global__ void make() { kept = square(); }
        __global__ void ask() { printf("%d corners", ((Shape*)kept)->corners()); }
        int main() { make<<<1, 1>>>(), ask<<<1, 1>>>(); return cudaDeviceSynchronize(); }
    """)
    assert invoke(["run", str(tmp_path / "app.cu"), str(tmp_path / "shapes.cu"), "-X", "-rdc=true"]) == 0
    assert capfd.readouterr().out == "4 corners"
