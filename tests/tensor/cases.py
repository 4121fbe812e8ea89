"""The launches whose results were recorded on the card: tensor-core products and asynchronous data movement."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..differential.inputs import noise
from .operands import KINDS, bits_of, tile, tiles

KERNELS = Path(__file__).parent / "kernels"
RECORDING = Path(__file__).parent / "recording.json"


@dataclass(frozen=True)
class Case:
    file: str  # in KERNELS, unless `generated` has the source
    kernel: str
    grid: tuple[int, ...]
    threads: int
    arguments: Callable[[], list]
    result: str = "s32"  # the type of the elements of arguments[output]
    output: int = 3
    since: int = 75
    only_hopper: bool = False
    shared_bytes: int = 0
    generated: str = ""

    @property
    def source(self):
        return METADATA + self.generated if self.generated else (KERNELS / self.file).read_text()

    @property
    def name(self):
        return f"{Path(self.file).stem}-{self.kernel}"


def registers(name, count, constraint):
    return [f'"{constraint}"({name}[{i}])' for i in range(count)]


def placeholders(*counts):
    """`{%0, %1}`, `{%2}` and so on, for groups of operands of these sizes."""
    starts = np.cumsum([0, *counts])
    return ["{" + ", ".join(f"%{start + i}" for i in range(n)) + "}" for start, n in zip(starts, counts, strict=False)]


def product_arguments(elements, words, word=np.uint32):
    operands = [tiles(*each) for each in zip(("left", "right", "sum"), elements, words, strict=True)]
    return [operand.view(word) for operand in (*operands, np.zeros_like(operands[-1]))]


# Two of every four positions, chosen by noise; with TF32, one of every two.
METADATA = """
__device__ unsigned metadata(bool wide) {
    unsigned word = 0, seed = threadIdx.x * 2654435761u + blockIdx.x;
    for (int i = 0; i < 8; i++, seed = seed * 1664525 + 1013904223)
        word = word << 4 | (wide ? 0xe4 >> (seed >> 31) * 4 : 0xedc984 >> (seed >> 16) % 6 * 4) & 15;
    return word;
}
"""


def mma(since, m, k, left, right, result, option="", selector=None):
    """One `mma`, which is sparse if it has a selector."""
    sparse, unit = selector is not None, 64 if result == "f64" else 32
    a = m * k * bits_of(left) // (32 * unit) // (1 + sparse)
    b, c = 8 * k * bits_of(right) // (32 * unit), 8 * m * bits_of(result) // (32 * unit)
    shape, layouts = f"m{m}n8k{k}", "row.col"
    if (m, k, left) == (8, 4, "f16"):  # four independent products a warp
        a, b, c, layouts, option = 2, 2, 4 * c, option, ""
    saturate, operation = (option, "") if left != "b1" else ("", option)
    form = f"{'.sp::ordered_metadata' * sparse}.sync.aligned.{shape}.{layouts}{saturate}"
    types = f"{result}.{left}.{right}.{result}{operation}"
    name = "_".join([shape, *f"{types}{saturate}".split(".")[1:], *layouts.split(".") * (layouts != "row.col")])
    name += f"_sparse{selector}" * sparse
    word, constraint = ("double", "d") if unit == 64 else ("unsigned", "r")
    sums, lefts, rights = placeholders(c, a, b)
    inputs = registers("x", a, constraint) + registers("y", b, constraint)
    inputs += [f'"r"(metadata({int(left == "tf32")}))'] * sparse
    source = f"""
        extern "C" __global__ void {name}(const {word}* a, const {word}* b, const {word}* c, {word}* d) {{
            const int t = blockIdx.x * 32 + threadIdx.x;
            const {word} *x = a + {a} * t, *y = b + {b} * t;
            {word} sum[{c}];
            for (int i = 0; i < {c}; i++) sum[i] = c[{c} * t + i];
            asm("mma{form}.{types} {sums}, {lefts}, {rights}, {sums}{f", %{a + b + c}, {selector}" * sparse};"
                : {", ".join(registers("sum", c, "+" + constraint))} : {", ".join(inputs)});
            for (int i = 0; i < {c}; i++) d[{c} * t + i] = sum[i];
        }}
    """
    arguments = partial(
        product_arguments, (left, right, result), (a * unit, b * unit, c * unit), f"{'uf'[unit == 64]}{unit // 8}"
    )
    return Case("mma", name, (len(KINDS),), 32, arguments, result, since=since, generated=source)


MMA = [
    *(mma(75, 16, 8, "f16", "f16", result) for result in ("f32", "f16")),
    *(mma(80, 16, 16, "f16", "f16", result) for result in ("f32", "f16")),
    *(mma(75, 8, 4, "f16", "f16", "f32", layouts) for layouts in ("row.col", "col.row")),
    *(mma(75, 8, 4, "f16", "f16", "f16", layouts) for layouts in ("row.row", "col.col")),
    *(mma(80, 16, k, "bf16", "bf16", "f32") for k in (8, 16)),
    *(mma(80, 16, k, "tf32", "tf32", "f32") for k in (4, 8)),
    mma(89, 16, 32, "e4m3", "e4m3", "f32"),
    mma(89, 16, 32, "e5m2", "e4m3", "f16"),
    mma(89, 16, 16, "e4m3", "e5m2", "f32"),
    mma(75, 8, 16, "s8", "u8", "s32"),
    mma(75, 8, 16, "s8", "s8", "s32", ".satfinite"),
    mma(80, 16, 16, "u8", "u8", "s32"),
    mma(80, 16, 32, "s8", "s8", "s32"),
    mma(80, 16, 32, "u8", "s8", "s32", ".satfinite"),
    mma(75, 8, 32, "s4", "u4", "s32"),
    mma(80, 16, 32, "u4", "s4", "s32"),
    mma(80, 16, 64, "s4", "s4", "s32"),
    mma(75, 8, 128, "b1", "b1", "s32", ".xor.popc"),
    mma(80, 16, 128, "b1", "b1", "s32", ".and.popc"),
    mma(80, 16, 256, "b1", "b1", "s32", ".and.popc"),
    mma(80, 8, 4, "f64", "f64", "f64"),
    *(mma(90, 16, k, "f64", "f64", "f64") for k in (4, 8, 16)),
    mma(80, 16, 16, "f16", "f16", "f16", selector=3),
    mma(80, 16, 32, "f16", "f16", "f32", selector=0),
    mma(80, 16, 32, "bf16", "bf16", "f32", selector=1),
    mma(80, 16, 8, "tf32", "tf32", "f32", selector=2),
    mma(80, 16, 16, "tf32", "tf32", "f32", selector=1),
    mma(80, 16, 32, "s8", "s8", "s32", selector=1),
    mma(80, 16, 64, "s8", "u8", "s32", selector=0),
]

WGMMA_WORDS = 6144  # of shared memory, for each of A and B


def descriptor(swizzle, leading, stride, start=0, base_offset=0):
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | base_offset << 49 | swizzle << 62


DESCRIPTORS = [  # one for each block
    descriptor(0, 128, 256),
    descriptor(1, 2048, 1024),
    descriptor(2, 1024, 512),
    descriptor(3, 512, 256),
    descriptor(1, 4096, 1024, start=96),
    descriptor(0, 2304, 144, start=16),
    descriptor(2, 512, 1024, start=32),
    descriptor(3, 256, 512, start=256),
    descriptor(1, 1024, 2048, start=384, base_offset=3),
    descriptor(2, 2048, 512, start=128, base_offset=1),
    descriptor(1, 1024, 1024, start=256),
]


def wgmma_arguments(elements, words, n):
    descriptors = DESCRIPTORS
    if n > 64:  # wider strides would leave the tile
        descriptors = [descriptor(i % 4, 128, (256, 512, 512, 256)[i % 4]) for i in range(len(KINDS))]
    return [*product_arguments(elements, words), np.array(descriptors, np.uint64)]


def wgmma(n, left, right, result, a_in="shared", scales=(1, 1), transposes=(0, 0), option="", selector=None):
    """Odd blocks run the instruction once more, and one block begins by discarding the sum."""
    sparse = selector is not None
    k, c = 256 // bits_of(left) * (1 + sparse), n * bits_of(result) // 64
    name = "_".join(map(str, [f"n{n}", left, right, result, a_in, *scales, *transposes, *option.split(".")[1:]]))
    name = name.replace("-1", "minus") + f"_sparse{selector}" * sparse
    a = 4 if a_in == "registers" else 1
    sums, lefts = placeholders(c, a)
    inputs = registers("x", 4, "r") if a == 4 else ['"l"(layout + (base >> 4))']
    inputs += [f'"l"(layout + (base >> 4) + {WGMMA_WORDS // 4})', '"r"(keep)']
    inputs += [f'"r"(metadata({int(left == "tf32")}))'] * sparse
    immediates = [*scales * (result != "s32"), *transposes[a == 4 :] * (bits_of(left) == 16)]
    operands = [sums, lefts if a == 4 else lefts[1:-1], f"%{c + a}", *[f"%{c + a + 2}", selector] * sparse, "p"]
    saturate, operation = (option, "") if left != "b1" else ("", option)
    source = f"""
        extern "C" __global__ void {name}(const unsigned* a, const unsigned* b, const unsigned* c, unsigned* d,
                                          const unsigned long long* layouts) {{
            extern __shared__ __align__(1024) uint4 tile[];
            a += blockIdx.x * {WGMMA_WORDS}, b += blockIdx.x * {WGMMA_WORDS};
            for (int i = threadIdx.x; i < {WGMMA_WORDS // 4}; i += 128)
                tile[i] = ((const uint4*)a)[i], tile[{WGMMA_WORDS // 4} + i] = ((const uint4*)b)[i];
            const int t = blockIdx.x * 128 + threadIdx.x, base = __cvta_generic_to_shared(tile);
            const unsigned long long layout = layouts[blockIdx.x];
            unsigned x[4], sum[{c}];
            for (int i = 0; i < 4; i++) x[i] = a[4 * threadIdx.x + i];
            for (int i = 0; i < {c}; i++) sum[i] = c[{c} * t + i];
            asm volatile("fence.proxy.async;" ::: "memory");
            __syncthreads();
            #pragma unroll 1
            for (int step = 0, keep = blockIdx.x != 3; step <= blockIdx.x % 2; step++, keep = 1)
                asm volatile("{{.reg .pred p; setp.ne.u32 p, %{c + a + 1}, 0; wgmma.fence.sync.aligned;"
                    "wgmma.mma_async{".sp" * sparse}.sync.aligned.m64n{n}k{k}{saturate}.{result}.{left}.{right}"
                    "{operation} {", ".join(map(str, operands + immediates))};"
                    "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;}}"
                    : {", ".join(registers("sum", c, "+r"))} : {", ".join(inputs)} : "memory");
            for (int i = 0; i < {c}; i++) d[{c} * t + i] = sum[i];
        }}
    """
    arguments = partial(wgmma_arguments, (left, right, result), (WGMMA_WORDS, WGMMA_WORDS, 128 * c), n)
    return Case("wgmma", name, (len(KINDS),), 128, arguments, result, 3, 90, True, 8 * WGMMA_WORDS, source)


WGMMA = [
    wgmma(8, "f16", "f16", "f32"),
    wgmma(256, "f16", "f16", "f32"),
    wgmma(64, "f16", "f16", "f32", transposes=(1, 1)),
    wgmma(128, "f16", "f16", "f32", "registers", transposes=(0, 1)),
    wgmma(24, "f16", "f16", "f16", scales=(-1, 1), transposes=(1, 0)),
    wgmma(40, "bf16", "bf16", "f32", "registers", scales=(-1, 1), transposes=(0, 1)),
    wgmma(16, "bf16", "bf16", "f32", scales=(1, -1)),
    wgmma(16, "tf32", "tf32", "f32"),
    wgmma(32, "tf32", "tf32", "f32", "registers", scales=(-1, -1)),
    wgmma(16, "e4m3", "e4m3", "f32"),
    wgmma(16, "e5m2", "e4m3", "f32", "registers", scales=(1, -1)),
    wgmma(16, "e4m3", "e5m2", "f16"),
    wgmma(16, "s8", "s8", "s32"),
    wgmma(24, "u8", "s8", "s32", "registers", option=".satfinite"),
    wgmma(16, "b1", "b1", "s32", option=".and.popc"),
    wgmma(16, "f16", "f16", "f32", selector=1),
    wgmma(16, "bf16", "bf16", "f32", "registers", transposes=(0, 1), selector=0),
    wgmma(16, "e4m3", "e4m3", "f32", selector=0),
]


def wmma(kernel):
    element, result, _ = kernel.split("_")
    arguments = partial(product_arguments, (element, element, result), (512, 512, 512))
    since = 80 if element in ("bf16", "tf32", "f64") else 75
    return Case("wmma.cu", kernel, (len(KINDS),), 32, arguments, result, since=since)


def movement(kernel, since, threads=128, only_hopper=False):
    def arguments():
        return [noise("movement", 2048).view(np.uint32), np.zeros(4096, np.uint32)]

    return Case("movement.cu", kernel, (1,), threads, arguments, output=1, since=since, only_hopper=only_hopper)


def halves(seed, count):
    return tile(seed, "f16", "ordinary", count // 2).view(np.float16)


TRITON_SCRATCH = [np.uint64(0), np.uint64(0)]  # two pointers that Triton appends and these kernels leave alone


def matmul_arguments(m=208, n=144, k=176):
    sizes = map(np.int32, (m, n, k))
    return [halves("a", m * k), halves("b", k * n), np.zeros(m * n, np.float16), *sizes, *TRITON_SCRATCH]


def attention_arguments(heads=2, length=256, width=64):
    q, k, v = (halves(name, heads * length * width) for name in "qkv")
    return [q, k, v, np.zeros_like(q), np.int32(length), *TRITON_SCRATCH]


CASES = [
    *MMA,
    *WGMMA,
    *map(wmma, ["f16_f32_16x16", "f16_f32_32x8", "f16_f32_8x32", "f16_f16_16x16", "f16_f16_8x32", "bf16_f32_16x16"]),
    *map(wmma, ["tf32_f32_16x16", "f64_f64_8x8", "s8_s32_16x16", "u8_s32_32x8", "s4_s32_8x8", "b1_s32_8x8"]),
    movement("load_matrices", 75),
    *(movement(kernel, 80) for kernel in ("copy_groups", "copy_zero_fill", "copy_arrival", "barrier_counts")),
    *(movement(kernel, 80) for kernel in ("producer_and_consumers", "barrier_for_each_lane")),
    *(movement(kernel, 80) for kernel in ("library_barrier", "library_pipeline")),
    *(movement(kernel, 90) for kernel in ("store_matrices", "election", "transaction_counts", "bulk_copies")),
    movement("barrier_tokens", 90, only_hopper=True),
    movement("register_handover", 90, threads=256, only_hopper=True),
    Case("matmul.ptx", "matmul", (2, 2), 128, matmul_arguments, "f16", 2, 90, True, 49152),
    Case("attention.ptx", "attention", (4, 2), 128, attention_arguments, "f16", 3, 90, True, 57344),
]
