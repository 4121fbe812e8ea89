import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import warpsim
from warpsim import Report, UsageError

SOURCE = """
struct Line { char unused; float slope; };
__constant__ float offset;
__device__ int launches;
__global__ void scale(const float* x, float* y, Line line, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = line.slope * x[i] + offset;
    if (i == 0) launches++;
}
"""
DOUBLE = np.array((0, 2), np.dtype("i1,f4", align=True))


@pytest.fixture(scope="module")
def scale():
    return warpsim.compile(SOURCE)["scale"]


@pytest.fixture(scope="module")
def report(scale):
    x, y = np.ones(4096, np.float32), np.zeros(4096, np.float32)
    report = scale.profile(16, 256, [x, y, DOUBLE, 4096], caches="warm")
    assert not y.any()
    return report


def test_run_writes_arrays_and_symbols(scale):
    x, y, launches = np.arange(100, dtype=np.float32), np.zeros(100, np.float32), np.array([41], np.int32)
    result = scale.run(2, 64, [x, y, DOUBLE, 100], symbols={"offset": np.float32(1), "launches": launches})
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert launches[0] == 42
    assert result.metrics["smsp__inst_executed.sum"] > 0


def test_a_struct_holds_pointers_to_arrays():
    kernel = warpsim.compile("""
    struct View { short step; float* data; char bias; };
    struct Job { char unused; View from, to; int* absent; };
    __global__ void k(int first, Job job, int last) {
        int i = threadIdx.x;
        if (!job.absent) job.to.data[i * job.to.step] = job.from.data[i * job.from.step] + job.to.bias + first * last;
    }""")["k"]
    x, y = np.arange(8, dtype=np.float32), np.zeros(4, np.float32)
    job = (np.int8(0), (np.int16(2), x, np.int8(0)), (np.int16(1), y, np.int8(100)), None)
    kernel.run(1, 4, [2, job, 5])
    assert y.tolist() == [110, 112, 114, 116]
    with pytest.raises(UsageError, match=r"the arrays are job\.1\.1, job\.2\.1"):
        warpsim.tune(kernel, 4, [2, job, 5], blocks=[4], ignore=["job"])
    with pytest.raises(warpsim.KernelFault, match=r"job\.1\.1"):
        kernel.run(1, 5, [2, job, 5])


def test_read_only_arrays_are_read_and_never_written(scale):
    x, y = np.ones(8, np.float32), np.zeros(8, np.float32)
    x.flags.writeable = False
    scale.run(1, 8, [x, y, DOUBLE, 8])
    assert (y == 2).all()
    with pytest.raises(UsageError, match="writes to y, but that array is read-only"):
        scale.run(1, 8, [y, x, DOUBLE, 8])
    scale.profile(1, 8, [y, x, DOUBLE, 8])
    assert (x == 1).all()


def test_an_empty_array_has_no_element_to_read(scale):
    empty = np.zeros(0, np.float32)
    scale.run(1, 8, [empty, empty, DOUBLE, 0])
    with pytest.raises(warpsim.KernelFault):
        scale.run(1, 8, [empty, empty, DOUBLE, 1])


def test_threads_do_not_disturb_each_other(scale):
    def work(value):
        x, y = np.full(4096, value, np.float32), np.zeros(4096, np.float32)
        scale.run(16, 256, [x, y, DOUBLE, 4096])
        return set(y), scale.profile(16, 256, [x, y, DOUBLE, 4096]).time_us

    with ThreadPoolExecutor(4) as pool:
        results, times = zip(*pool.map(work, range(12)), strict=True)
    assert list(results) == [{2 * value} for value in range(12)]
    assert len(set(times)) == 1


def test_the_text_fits_a_screen_and_starts_with_the_time(report):
    lines = str(report).splitlines()
    assert lines[0].startswith(f"scale on h100: {report.time_us:.2f} us")
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    assert "warm caches" in str(report)


def test_a_saved_report_loads_as_it_was(report, tmp_path):
    report.save(tmp_path / "report.json")
    assert Report.load(tmp_path / "report.json").to_json() == report.to_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "version 99"), ({"kind": "mix"}, "not a report"), ({"time_us": "soon"}, "time_us")],
)
def test_another_document_is_refused(report, tmp_path, change, message):
    (tmp_path / "report.json").write_text(json.dumps(json.loads(report.to_json()) | change))
    with pytest.raises(UsageError, match=message):
        Report.load(tmp_path / "report.json")
