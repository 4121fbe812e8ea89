"""The headers that NVRTC sees: CUDA's own, and stand-ins for the host's."""

from __future__ import annotations

from pathlib import Path

from warpsim.toolchain import packages

PACKAGES = ("nvidia-cuda-runtime", "nvidia-cuda-cccl", "nvidia-cuda-crt")
_OWN = Path(__file__).parent / "include"

_IN_LIBCUDACXX = ("array", "cfloat", "climits", "cstddef", "cstdint", "limits", "tuple", "type_traits", "utility")
_C_NAMES = {"float.h": "cfloat", "limits.h": "climits", "stddef.h": "cstddef", "stdint.h": "cstdint"}
# Device code can use only what NVRTC has built in of these: sqrt, printf, assert, malloc, memcpy.
_FOR_THE_HOST = """
    assert.h cassert chrono cinttypes cstdio cstdlib cstring ctime fstream inttypes.h iomanip iostream math.h memory
    numeric random sstream stdbool.h stdexcept stdio.h stdlib.h string string.h sys/time.h time.h unistd.h vector
"""
_CUB_PARTS = """
    block/block_discontinuity block/block_exchange block/block_histogram block/block_load block/block_merge_sort
    block/block_radix_sort block/block_reduce block/block_scan block/block_store warp/warp_reduce warp/warp_scan
"""


def stand_ins() -> dict[str, str]:
    """The text of the headers that kernel files commonly include and NVRTC lacks or refuses."""
    forward = "#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n"
    return {
        **{name: forward.format(name) for name in _IN_LIBCUDACXX},
        **{name: f"#include <cuda/std/{real}>\n" for name, real in _C_NAMES.items()},
        **dict.fromkeys(_FOR_THE_HOST.split(), "#include <cuda/std/cstdint>\nnamespace std { using ::size_t; }\n"),
        "cub/cub.cuh": "".join(f"#include <cub/{part}.cuh>\n" for part in _CUB_PARTS.split()),
    }


def options() -> list[str]:
    folders = dict.fromkeys(packages.cuda_home(package) / "include" for package in PACKAGES)
    cccl = packages.cuda_home("nvidia-cuda-cccl") / "include" / "cccl"
    return [*(f"-I{folder}" for folder in (_OWN, cccl, *folders)), "--pre-include=warpsim_prelude.h"]


def fingerprint() -> tuple[object, ...]:
    own = [file.read_bytes() for file in sorted(_OWN.iterdir())]
    return (*map(packages.version, PACKAGES), *own)
