"""Writes the PTX of a matrix product and of an attention forward pass, as Triton compiles them for an H100."""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        depths = start + tl.arange(0, DEPTH)
        x = tl.load(a + rows * k + depths[None, :], mask=(rows < m) & (depths[None, :] < k), other=0.0)
        y = tl.load(b + depths[:, None] * n + columns, mask=(depths[:, None] < k) & (columns < n), other=0.0)
        total = tl.dot(x, y, total)
    tl.store(c + rows * n + columns, total.to(tl.float16), mask=(rows < m) & (columns < n))


@triton.jit
def attention(q, k, v, out, length, TILE: tl.constexpr, WIDTH: tl.constexpr):
    """Causal attention with a running softmax. The second grid axis counts heads."""
    head = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    queries = tl.load(q + head + rows[:, None] * WIDTH)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = start + tl.arange(0, TILE)
        scores = tl.dot(queries, tl.trans(tl.load(k + head + columns[:, None] * WIDTH))) * (1.442695 / WIDTH**0.5)
        scores = tl.where(columns[None, :] <= rows[:, None], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        weight, peak = weight * decay + tl.sum(shares, 1), new_peak
        total = tl.dot(shares.to(tl.float16), tl.load(v + head + columns[:, None] * WIDTH), total * decay[:, None])
    tl.store(out + head + rows[:, None] * WIDTH, (total / weight[:, None]).to(tl.float16))


def write(kernel, types, **constants):
    """Every argument is declared a multiple of 16, as Triton finds at a launch with such arguments."""
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(types))}
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    compiled = triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": 4, "num_stages": 3})
    Path(__file__).with_name(f"{kernel.__name__}.ptx").write_text(compiled.asm["ptx"])
    print(kernel.__name__, "needs", compiled.metadata.shared, "bytes of shared memory")


if __name__ == "__main__":
    triton.knobs.compilation.disable_line_info = True
    write(matmul, ["*fp16"] * 3 + ["i32"] * 3, TILE=128, DEPTH=32)
    write(attention, ["*fp16"] * 4 + ["i32"], TILE=64, WIDTH=64)
