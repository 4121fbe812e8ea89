"""Where NVIDIA's wheels put their files."""

from __future__ import annotations

from functools import cache
from importlib import metadata
from pathlib import Path

from warpsim.errors import UnsupportedError


def version(package: str) -> str:
    return _find(package)[0]


def cuda_home(package: str) -> Path:
    """The folder that holds a wheel's `bin`, `include` and `lib`."""
    return _find(package)[1]


@cache
def _find(package: str) -> tuple[str, Path]:
    try:
        distribution = metadata.distribution(package)
    except metadata.PackageNotFoundError:
        raise UnsupportedError(f"this needs NVIDIA's {package}: pip install {package}") from None
    return distribution.version, Path(str(distribution.locate_file("nvidia/cu13")))
