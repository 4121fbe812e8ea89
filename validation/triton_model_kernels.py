# mypy: disable-error-code="no-untyped-def, untyped-decorator"
"""Triton kernels of the kind that language models use. `python triton_model_kernels.py FOLDER` writes them as PTX."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton_kernels import write_ptx


@triton.jit
def triton_add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


@triton.jit
def triton_rotary(q, cos, sin, HEADS: tl.constexpr):
    """Rotates one token's heads of 128 features in place."""
    angle = tl.program_id(0) * 64 + tl.arange(0, 64)[None, :]
    c, s = tl.load(cos + angle), tl.load(sin + angle)
    q += (tl.program_id(0) * HEADS + tl.arange(0, HEADS)[:, None]) * 128 + tl.arange(0, 64)[None, :]
    low, high = tl.load(q), tl.load(q + 64)
    tl.store(q, low * c - high * s)
    tl.store(q + 64, high * c + low * s)


@triton.jit
def triton_transpose(x, out, height, width, TILE: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(0) * TILE + tl.arange(0, TILE)[None, :]
    tl.store(out + cols * height + rows, tl.load(x + rows * width + cols))


@triton.jit
def triton_residual_rms(x, residual, gain, out, cols, BLOCK: tl.constexpr):
    col = tl.arange(0, BLOCK)
    i, inside = tl.program_id(0) * cols + col, col < cols
    row = tl.load(x + i, inside, 0.0).to(tl.float32) + tl.load(residual + i, inside, 0.0)
    tl.store(residual + i, row, inside)
    tl.store(out + i, row * tl.rsqrt(tl.sum(row * row, 0) / cols + 1e-6) * tl.load(gain + col, inside), inside)


@triton.jit
def triton_cross_entropy(logits, labels, losses, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    logits += row * cols
    top, weight = -1e30, 0.0
    for start in range(0, cols, BLOCK):
        col = start + tl.arange(0, BLOCK)
        x = tl.load(logits + col, col < cols, -1e30).to(tl.float32)
        higher = tl.maximum(top, tl.max(x, 0))
        weight = weight * tl.exp(top - higher) + tl.sum(tl.exp(x - higher), 0)
        top = higher
    tl.store(losses + row, top + tl.log(weight) - tl.load(logits + tl.load(labels + row)).to(tl.float32))


@triton.jit
def triton_bias_gradient(x, out, height, width, BM: tl.constexpr, BN: tl.constexpr):
    cols = tl.program_id(0) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, height, BM):
        total += tl.load(x + (start + tl.arange(0, BM))[:, None] * width + cols[None, :])
    tl.store(out + cols, tl.sum(total, 0))


@triton.jit
def triton_cumsum(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.cumsum(tl.load(x + i), 0))


@triton.jit
def triton_sort(x, out, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.sort(tl.load(x + i)))


@triton.jit
def triton_route(scores, chosen, TOKENS: tl.constexpr, EXPERTS: tl.constexpr, TOP: tl.constexpr):
    tokens, experts = tl.program_id(0) * TOKENS + tl.arange(0, TOKENS), tl.arange(0, EXPERTS)[None, :]
    left = tl.load(scores + tokens[:, None] * EXPERTS + experts)
    for k in range(TOP):
        best = tl.argmax(left, 1)
        tl.store(chosen + tokens * TOP + k, best)
        left = tl.where(experts == best[:, None], -1e30, left)


@triton.jit
def triton_linear(x, w, bias, out, n, depth, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """relu(x w' + bias), with both operands stored depth last."""
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    cols = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), bias.dtype.element_ty)
    for start in range(0, depth, BK):
        k = start + tl.arange(0, BK)
        a, b = tl.load(x + rows * depth + k[None, :]), tl.load(w + cols * depth + k[:, None])
        total = tl.dot(a, b, total, out_dtype=bias.dtype.element_ty)
    tl.store(out + rows * n + cols, tl.maximum(total + tl.load(bias + cols), 0))


@triton.jit
def triton_split_k(x, w, out, n, depth, SHARE: tl.constexpr):
    """Sixteen rows times a matrix; each block adds its share of the depth."""
    rows, cols = tl.arange(0, 16)[:, None], tl.program_id(0) * 64 + tl.arange(0, 64)[None, :]
    total = tl.zeros((16, 64), tl.float32)
    for start in range(0, SHARE, 64):
        k = tl.program_id(1) * SHARE + start + tl.arange(0, 64)
        total = tl.dot(tl.load(x + rows * depth + k[None, :]), tl.load(w + k[:, None] * n + cols), total)
    tl.atomic_add(out + rows * n + cols, total, sem="relaxed")


@triton.jit
def triton_dequantise(packed, scales, out, BLOCK: tl.constexpr):
    words = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    nibble = tl.arange(0, 8)[None, :]
    levels = ((tl.load(packed + words) >> 4 * nibble) & 15) - 8
    tl.store(out + words * 8 + nibble, levels.to(tl.float16) * tl.load(scales + words // 16))


@triton.jit
def triton_paged_decode(q, keys, values, table, out, pages, PAGE: tl.constexpr):
    """One query of 128 features attends to its pages of a cache."""
    head, feature = tl.program_id(0), tl.arange(0, 128)
    query = tl.load(q + head * 128 + feature).to(tl.float32)
    top, weight, total = -1e30, 0.0, tl.zeros((128,), tl.float32)
    for page in range(pages):
        slots = tl.load(table + head * pages + page) * PAGE + tl.arange(0, PAGE)
        at = slots[:, None] * 128 + feature[None, :]
        scores = tl.sum(tl.load(keys + at) * query[None, :], 1)
        higher = tl.maximum(top, tl.max(scores, 0))
        fade, p = tl.exp(top - higher), tl.exp(scores - higher)
        total = total * fade + tl.sum(p[:, None] * tl.load(values + at), 0)
        weight = weight * fade + tl.sum(p, 0)
        top = higher
    tl.store(out + head * 128 + feature, total / weight)


def main(folder: Path) -> None:
    triton.knobs.compilation.disable_line_info = True
    halves, floats = "*fp16 *fp16 *fp16", "*fp32 *fp32"
    write_ptx(folder, triton_add, f"{floats} *fp32 i32", BLOCK=1024)
    write_ptx(folder, triton_rotary, f"*fp16 {floats}", HEADS=32)
    write_ptx(folder, triton_transpose, "*fp16 *fp16 i32 i32", TILE=64)
    write_ptx(folder, triton_residual_rms, f"{halves} *fp16 i32", warps=16, BLOCK=8192)
    write_ptx(folder, triton_cross_entropy, "*bf16 *i32 *fp32 i32", warps=8, BLOCK=4096)
    write_ptx(folder, triton_bias_gradient, "*fp16 *fp32 i32 i32", BM=64, BN=32)
    write_ptx(folder, triton_cumsum, floats, warps=8, BLOCK=4096)
    write_ptx(folder, triton_sort, "*i32 *i32", BLOCK=512)
    write_ptx(folder, triton_route, "*fp32 *i32", TOKENS=16, EXPERTS=128, TOP=8)
    write_ptx(folder, triton_linear, "*i8 *i8 *i32 *i32 i32 i32", "_int8", 8, BM=128, BN=128, BK=128)
    write_ptx(folder, triton_linear, "*bf16 *bf16 *fp32 *fp16 i32 i32", "_bf16", BM=128, BN=64, BK=64)
    write_ptx(folder, triton_linear, f"{floats} {floats} i32 i32", "_tf32", BM=64, BN=64, BK=32)
    write_ptx(folder, triton_split_k, "*fp16 *fp16 *fp32 i32 i32", SHARE=512)
    write_ptx(folder, triton_dequantise, "*i32 *fp16 *fp16", BLOCK=256)
    write_ptx(folder, triton_paged_decode, f"{halves} *i32 *fp16 i32", PAGE=32)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
