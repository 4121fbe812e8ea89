import struct
import subprocess
import sys

import pytest

import warpsim
from warpsim import CompileError, UsageError
from warpsim.api.arguments import signature
from warpsim.api.kernel import program_of
from warpsim.toolchain.compiler import compile_cubin

SOURCE = """
typedef float real;
namespace ns { template <class T, int N> __global__ void axpy(T a, T* y) { y[0] *= a * N; } }
__global__ void twice(int* x) { *x *= 2; }
__global__ void twice(float* x) { *x *= 2; }
namespace { __global__ void hidden(int* x) { *x = 1; } }
extern "C" __global__ __launch_bounds__((64)) void plain(const real* __restrict__ in, /* , */ real out[], unsigned) {}
"""
FILL = 'extern "C" __global__ void fill(int* x) { *x = 1; }'


@pytest.fixture(scope="module")
def module():
    return warpsim.compile(SOURCE)


def program(kernel, gpu="h100"):
    return program_of(kernel, warpsim.gpu(gpu))


def test_importing_warpsim_loads_no_library():
    script = "import sys, warpsim; print(*{'numpy', 'numba', 'llvmlite', 'cuda', 'typer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_every_public_name_exists():
    assert all(getattr(warpsim, name) for name in warpsim.__all__)


@pytest.mark.parametrize(
    ("name", "described"),
    [
        ("ns::axpy<float, 2>", "ns::axpy<float, 2>(float a, float* y)"),
        ("ns::axpy< real,1+1 >", "ns::axpy<float, 2>(float a, float* y)"),
        ("_ZN2ns4axpyIfLi2EEEvT_PS1_", "ns::axpy<float, 2>(float a, float* y)"),
        ("twice(int *)", "twice(int* x)"),
        ("_Z5twicePf", "twice(float* x)"),
        ("hidden", "hidden(int* x)"),
        ("plain", "plain(const float* in, float* out, unsigned int arg2)"),
    ],
)
def test_finding_a_kernel(module, name, described):
    assert signature(program(module[name])) == described


def test_a_wrong_name_lists_the_right_ones(module):
    with pytest.raises(UsageError, match=r"no kernel 'nope'.*twice\(int\*\).*axpy \(not instantiated\)"):
        module["nope"]
    with pytest.raises(UsageError, match=r"could be any of: twice\(float\*\); twice\(int\*\)"):
        module["twice"]
    with pytest.raises(UsageError, match="template arguments"):
        module["ns::axpy"]
    with pytest.raises(CompileError, match="axpy"):
        module["ns::axpy<3>"]


def test_source_is_compiled_for_each_gpu():
    kernel = warpsim.compile(FILL)["fill"]
    assert [program(kernel, gpu).architecture for gpu in ("h100", "t4", "gtx680")] == [90, 75, 75]
    with pytest.raises(UsageError, match="does not run CUDA"):
        program(kernel, "vega64")


def test_source_for_one_architecture_only_loads():
    kernel = warpsim.compile(f"#if __CUDA_ARCH__ < 1000\n#error too old\n#endif\n{FILL}")["fill"]
    with pytest.raises(CompileError, match="too old"):
        program(kernel, "h100")


def test_a_cubin_runs_only_on_its_own_family(tmp_path):
    (tmp_path / "fill.cubin").write_bytes(compile_cubin(FILL, 80))
    kernel = warpsim.load(tmp_path / "fill.cubin")["fill"]
    assert program(kernel, "rtx3090").architecture == 80
    with pytest.raises(UsageError, match="for sm_80, but h100 needs sm_90"):
        program(kernel, "h100")
    with pytest.raises(UsageError, match="already compiled"):
        warpsim.load(tmp_path / "fill.cubin", defines={"N": 1})


def fatbin(images):
    entries = b""
    for architecture, image in images.items():
        kind = 2 if image.startswith(b"\x7fELF") else 1
        image += bytes(8 - len(image) % 8)
        entries += struct.pack("<HHIQ4xIHHI8xQ16xI12x", kind, 0x101, 80, len(image), 64, 0, 8, architecture, 0x11, 72)
        entries += image
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def test_a_fatbin_gives_each_gpu_its_own_code(tmp_path):
    ptx = b".version 8.0\n.target sm_86\n.address_size 64\n.visible .entry fill() { ret; }\n"
    (tmp_path / "fill.fatbin").write_bytes(fatbin({80: compile_cubin(FILL, 80), 86: ptx}))
    module = warpsim.load(tmp_path / "fill.fatbin")
    assert list(module) == ["fill"]
    assert [program(module["fill"], gpu).architecture for gpu in ("rtx3090", "h100")] == [80, 90]
    with pytest.raises(UsageError, match="for sm_80, sm_86, but t4 needs sm_75"):
        program(module["fill"], "t4")


def test_wrong_files(tmp_path):
    for path, message in [
        (tmp_path / "missing.cu", "No such file"),
        (tmp_path, "Is a directory"),
        (sys.executable, "does not contain device code"),
        (SOURCE, "takes source text"),
    ]:
        with pytest.raises(UsageError, match=message):
            warpsim.load(path)


def test_a_machine_too_old_for_the_compiler_must_be_projected():
    with pytest.raises(warpsim.UsageError, match=r"sm_60.*projected"):
        warpsim.compile("", gpu=warpsim.gpu("t4", overrides={"compute_capability": 60}))


def test_a_path_is_not_taken_for_source_text():
    with pytest.raises(UsageError, match="takes the path"):
        warpsim.compile("kernels/saxpy.cu")
