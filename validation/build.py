"""Compile a folder's missing sm_90 cubins: python build.py FOLDER (needs nvcc).

A cubin that exists is what was measured, so it is never replaced: delete it, build, and record again.
"""

import subprocess
import sys
from pathlib import Path

from corpus import load_cases


def build(folder: Path) -> None:
    (folder / "cubin").mkdir(exist_ok=True)
    for case in load_cases(folder):
        source, cubin = folder / "kernels" / case.source, case.cubin(folder)
        if cubin.exists():
            continue
        arch = "90a" if case.tier == "hopper" or ".target sm_90a" in source.read_text() else "90"
        defines = [f"-D{key}={value}" for key, value in case.defines.items()]
        target = f"-gencode=arch=compute_{arch},code=sm_{arch}"
        command = ["nvcc", "-cubin", target, *defines, "-o", str(cubin.resolve()), source.name]
        subprocess.run(command, cwd=source.parent, check=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
