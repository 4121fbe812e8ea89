"""An autotuned Triton kernel on NumPy arrays."""

import numpy as np
import triton
import triton.language as tl

import warpsim


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 8)], key=["columns"])
@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * columns + column
    row = tl.load(x + place, mask=column < columns, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + place, weights / tl.sum(weights, 0), mask=column < columns)


x = np.random.default_rng(0).standard_normal((64, 1000), np.float32)
out = np.empty_like(x)
with warpsim.device("a100") as gpu:
    softmax[(64,)](x, out, 1000, BLOCK=1024)

np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), rtol=1e-5)
print(f"The autotuner chose {softmax.best_config.num_warps} warps.\n\n{gpu.reports[-1]}")
