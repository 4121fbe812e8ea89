"""The differential checks, read from cases/*.toml and turned into kernels.

A file is one compilation, a table in it is one kernel (a family), and each line of its `ptx` or `cuda` is a check that
yields up to 64 bits a thread. `<x|y>` in a line stands for one check with x and one with y. A line of CUDA is an
expression, or statements with a `return`, over a, b and c (of the family's `type`) and their raw words A, B and C.
"""

import hashlib
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .inputs import LANES, operands

FOLDER = Path(__file__).parent
RECORDING = FOLDER / "h100.json"
BLOCK = 128
GRID = LANES // BLOCK
CHOICE = re.compile(r"<([^<>\s|]*(?:\|[^<>\s|]*)+)>")
BY_THREAD = f"""
extern "C" __global__ void NAME(const u64* in, u64* out) {{
    const int i = blockIdx.x * {BLOCK} + threadIdx.x, lane = threadIdx.x % 32;
    const u64 A = in[i], B = in[{LANES} + i], C = in[{2 * LANES} + i];
    CHECKS
}}"""
# Operands that a whole block shares make the compiler choose uniform registers and instructions.
BY_BLOCK = f"""
extern "C" __global__ void NAME(int first, const __grid_constant__ Words<{3 * BLOCK}> in, u64* out) {{
    const int i = first + blockIdx.x;
    const u64 A = in.at[blockIdx.x], B = in.at[{BLOCK} + blockIdx.x], C = in.at[{2 * BLOCK} + blockIdx.x];
    CHECKS
}}"""


def variants(line):
    choice = CHOICE.search(line)
    if not choice:
        return [line]
    before, after = line[: choice.start()], line[choice.end() :]
    return [variant for option in choice[1].split("|") for variant in variants(before + option + after)]


@dataclass(frozen=True)
class Family:
    name: str
    inputs: str
    type: str = "u32"
    since: int = 75  # the first architecture that can compile it
    ptx: str = ""
    cuda: str = ""

    @property
    def checks(self):
        """The expression that computes each check, by its text."""
        checks = {text: f'PTX("{text}")' for line in self.ptx.splitlines() for text in variants(line)}
        for text in (text for line in self.cuda.splitlines() for text in variants(line)):
            checks[text] = f"[&] {{ {text}; }}()" if "return" in text else f"({text})"
        return checks

    def kernel(self, template):
        stores = "\n".join(f"out[{n * LANES} + i] = as<u64>({code});" for n, code in enumerate(self.checks.values()))
        typed = f"const {self.type} a = as<{self.type}>(A), b = as<{self.type}>(B), c = as<{self.type}>(C);"
        definition = template.replace("NAME", self.name).replace("CHECKS", f"{typed}\n{stores}")
        return f"#if __CUDA_ARCH__ >= {self.since}0\n{definition}\n#endif"

    def arguments(self):
        """The operands, and room for one row of results a check."""
        return [operands(self.inputs).copy(), np.zeros((len(self.checks), LANES), np.uint64)]


@dataclass(frozen=True)
class Suite:
    name: str
    preamble: str
    families: tuple[Family, ...]

    def source(self, template=BY_THREAD):
        kernels = [family.kernel(template) for family in self.families]
        return "\n".join([(FOLDER / "prelude.cuh").read_text(), self.preamble, *kernels])


def read_suite(path):
    tables = tomllib.loads(path.read_text())
    preamble = tables.pop("preamble", "")
    return Suite(path.stem, preamble, tuple(Family(name, **table) for name, table in tables.items()))


def digest(results):
    return hashlib.sha256(results.tobytes()).hexdigest()[:12]


SUITES = [read_suite(path) for path in sorted((FOLDER / "cases").glob("*.toml"))]
