"""Profile a kernel out of a file that is already built.

nvcc -arch=sm_75 program.cu -o program && python load_binary.py program
"""

import sys

import numpy as np

import warpsim

module = warpsim.load(sys.argv[1])  # an executable, a shared library, an object file or a fatbin
x, y = np.ones(4096, np.float32), np.zeros(4096, np.float32)
print(module)
print(module["saxpy"].profile(16, 256, [4096, 2.0, x, y], gpu="t4"))
