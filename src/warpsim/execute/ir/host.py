"""The processor that code is compiled for."""

from __future__ import annotations

import os
from functools import cache

import llvmlite.binding as llvm


@cache
def processor() -> tuple[str, str]:
    """LLVM's name and feature list. WARPSIM_HOST_CPU names an older processor, to test what its users get."""
    if name := os.environ.get("WARPSIM_HOST_CPU"):
        return name, ""
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def has_feature(name: str) -> bool:
    return f"+{name}" in processor()[1].split(",")
