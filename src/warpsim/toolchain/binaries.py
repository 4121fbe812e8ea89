"""NVIDIA's readers of compiled code."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from warpsim import cache
from warpsim.errors import UsageError
from warpsim.toolchain import packages

DISASSEMBLER = "nvidia-cuda-nvdisasm"
TIME_LIMIT_SECONDS = 120


def disassemble(cubin: bytes) -> str:
    """The code sections as text, with source lines."""
    options = ("--print-code", "--print-line-info-inline", "--no-dataflow")

    def run() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernel.cubin").write_bytes(cubin)
            return _run_tool(DISASSEMBLER, "nvdisasm", [*options, "kernel.cubin"], folder)

    return cache.remember(cache.key(packages.version(DISASSEMBLER), options, cubin), run).decode(errors="replace")


def _run_tool(package: str, tool: str, arguments: list[str], folder: str) -> bytes:
    command = [str(packages.cuda_home(package) / "bin" / tool), *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=TIME_LIMIT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise UsageError(f"{tool} did not finish reading the file in {TIME_LIMIT_SECONDS} s") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        raise UsageError(f"{tool} cannot read the file: {reason}")
    return done.stdout
