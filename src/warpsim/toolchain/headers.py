"""The headers that NVRTC sees: CUDA's own, and stand-ins for the host's."""

from __future__ import annotations

from pathlib import Path

from warpsim.toolchain import packages

PACKAGES = ("nvidia-cuda-runtime", "nvidia-cuda-cccl", "nvidia-cuda-crt")
_OWN = Path(__file__).parent / "include"

_FROM_LIBCUDACXX = {
    "array": "array",
    "cfloat": "cfloat",
    "climits": "climits",
    "cmath": "cmath",
    "cstddef": "cstddef",
    "cstdint": "cstdint",
    "float.h": "cfloat",
    "inttypes.h": "cstdint",
    "limits": "limits",
    "limits.h": "climits",
    "stddef.h": "cstddef",
    "stdint.h": "cstdint",
    "tuple": "tuple",
    "type_traits": "type_traits",
    "utility": "utility",
}
_BUILT_IN = [
    "assert.h",
    "cassert",
    "cstdio",
    "cstdlib",
    "cstring",
    "math.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "iostream",
    "vector",
    "string",
]


def stand_ins() -> dict[str, str]:
    """The text of each host header that kernel files commonly include."""
    forward = "#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n"
    return dict.fromkeys(_BUILT_IN, "") | {name: forward.format(real) for name, real in _FROM_LIBCUDACXX.items()}


def options() -> list[str]:
    folders = dict.fromkeys(packages.cuda_home(package) / "include" for package in PACKAGES)
    cccl = packages.cuda_home("nvidia-cuda-cccl") / "include" / "cccl"
    return [*(f"-I{folder}" for folder in (_OWN, cccl, *folders)), "--pre-include=warpsim_prelude.h"]


def fingerprint() -> tuple[object, ...]:
    own = [file.read_bytes() for file in sorted(_OWN.iterdir())]
    return (*map(packages.version, PACKAGES), stand_ins(), *own)
