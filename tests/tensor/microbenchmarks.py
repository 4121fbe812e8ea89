"""Loops that isolate the cost of tensor-core and asynchronous instructions. Each runs as one block on an idle GPU.

The figure is cycles an iteration, from the difference between two iteration counts.
"""

from dataclasses import dataclass

import numpy as np

from .cases import placeholders, registers
from .operands import bits_of

SHARED_BYTES = 49152
INPUT_WORDS = 1 << 18
PRELUDE = """
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)
extern __shared__ __align__(1024) unsigned tile[];
__device__ void wait(unsigned barrier, int phase) {
    PTX("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again;}"
        : : "r"(barrier), "r"(phase & 1));
}
__device__ void arrive(unsigned barrier) { PTX("mbarrier.arrive.shared.b64 _, [%0];" : : "r"(barrier)); }
__device__ void load_matrices(unsigned* r, unsigned row) {
    PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
        : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(row));
}
"""


@dataclass(frozen=True)
class Loop:
    name: str
    warps: tuple[int, ...]  # block sizes to measure
    body: str
    setup: str = ""
    words: int = 32  # of `r`, which starts as zeros that the compiler cannot see and is kept alive

    @property
    def source(self):
        return f"""{PRELUDE}
            extern "C" __global__ void {self.name}(unsigned* in, long long* cycles, int iterations) {{
                const unsigned t = threadIdx.x, base = __cvta_generic_to_shared(tile), barrier = base + 49136;
                const int warp = __shfl_sync(~0u, t / 32, 0);
                for (int i = t; i < 128; i += blockDim.x) tile[i] = 0;
                unsigned r[{self.words}], x[8];
                double d[32];
                float f[8];
                EACH(i, {self.words}) r[i] = in[t + 32 * i];
                EACH(i, 8) x[i] = in[2 * t + i], f[i] = in[3 * t + i];
                EACH(i, 32) d[i] = ((double*)in)[t + 32 * i];
                {self.setup}
                __syncthreads();
                const long long start = clock64();
                #pragma unroll 1
                for (int step = 0; step < iterations; step++) {{ {self.body} }}
                {'PTX("wgmma.wait_group.sync.aligned 0;" : :);' * ("wgmma" in self.body)}
                cycles[warp] = clock64() - start;
                unsigned kept = 0;
                EACH(i, {self.words}) kept |= r[i];
                EACH(i, 8) kept |= (unsigned)f[i];
                {"EACH(i, 24) kept |= (unsigned)d[i];" * ("f64" in self.body)}
                if (kept == 0x12345) in[t] = kept;
            }}
        """


def arguments(iterations):
    return [np.zeros(INPUT_WORDS, np.uint32), np.zeros(32, np.int64), np.int32(iterations)]


def mma(m, k, element, result, sparse=False):
    """One `mma` on the accumulator with index `chain`."""
    unit, sums, inputs, constraint = (64, "d", "(d + 24)", "d") if result == "f64" else (32, "r", "x", "r")
    a, b = m * k * bits_of(element) // (32 * unit) // (1 + sparse), k * bits_of(element) // (4 * unit)
    c = m * bits_of(result) // (4 * unit)
    d, left, right = placeholders(c, a, b)
    operands = registers(inputs, a, constraint) + registers(f"({inputs} + 4)", b, constraint) + ['"r"(0x4444)'] * sparse
    form = f"mma{'.sp::ordered_metadata' * sparse}.sync.aligned.m{m}n8k{k}.row.col"
    types = f"{result}.{element}.{element}.{result}{'.and.popc' * (element == 'b1')}"
    outputs = registers(f"({sums} + 4 * chain)", c, "+" + constraint)
    return f"""asm volatile("{form}.{types} {d}, {left}, {right}, {d}{f", %{a + b + c}, 0" * sparse};"
               : {", ".join(outputs)} : {", ".join(operands)});"""


def mma_loops(m, k, element, result, sparse=False):
    name, one = f"mma_m{m}k{k}_{element}_{result}{'_sparse' * sparse}", mma(m, k, element, result, sparse)
    return [
        Loop(f"{name}_24_dependent", (1,), f"EACH(i, 24) EACH(chain, 1) {one}"),
        Loop(f"{name}_24_independent", (1, 8 if result == "f64" else 16), f"EACH(i, 4) EACH(chain, 6) {one}"),
    ]


def wgmma(n, element="f16", a_in="shared", swizzle=1, transposed=0, sparse=False):
    result = "s32" if element == "s8" else "f32"
    k, c, a = 256 // bits_of(element) * (1 + sparse), n // 2, 4 if a_in == "registers" else 1
    sums, left = placeholders(c, a)
    layout = f'"l"((base >> 4) + {swizzle << 62 | (64 if swizzle else 16) << 32 | 8 << 16}ull)'
    inputs = [*(registers("x", 4, "r") if a == 4 else [layout]), layout, *['"r"(0x4444)'] * sparse]
    immediates = [1, 1] * (result == "f32") + [transposed] * (bits_of(element) == 16) * (1 + (a == 1))
    operands = [sums, left if a == 4 else left[1:-1], f"%{c + a}", *[f"%{c + a + 1}", 0] * sparse, 1, *immediates]
    return f"""PTX("wgmma.mma_async{".sp" * sparse}.sync.aligned.m64n{n}k{k}.{result}.{element}.{element} "
               "{", ".join(map(str, operands))};"
               : {", ".join(registers("r", c, "+r"))} : {", ".join(inputs)});"""


def group(products, count, pending=0, meanwhile=""):
    return f"""PTX("wgmma.fence.sync.aligned;" : :); EACH(i, {count}) {{ {products} }}
               PTX("wgmma.commit_group.sync.aligned;" : :); {meanwhile}
               PTX("wgmma.wait_group.sync.aligned {pending};" : :);"""


def wgmma_loop(name, n, count, pending=0, meanwhile="", others="", warps=(4, 8), **form):
    """`others` is what the warps after the first four do instead."""
    body = group(wgmma(n, **form), count, pending, meanwhile)
    body = f"if (warp < 4) {{ {body} }} else {{ {others} }}" if others else body
    return Loop(f"wgmma_n{n}_{count}_{name}", warps, body, words=max(n // 2, 32))


def copies(count, size=16, cache="cg", source="t * 4 + i % 2 * 2048", target="t * 16", pending=0, meanwhile=""):
    return f"""EACH(i, {count}) {{
                   PTX("cp.async.{cache}.shared.global [%0], [%1], {size};"
                       : : "r"(base + {target} + i % 4 * 8192), "l"(in + {source}));
                   {meanwhile}
               }}
               PTX("cp.async.commit_group; cp.async.wait_group {pending};" : :);"""


def barriers(count):
    return (
        f"""if (t == 0) EACH(i, 2) PTX("mbarrier.init.shared.b64 [%0], %1;" : : "r"(barrier + 8 * i), "r"({count}));"""
    )


def bulk_load(size, count=1):
    body = f"""if (t == 0) {{
                   PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], {size * count};" : : "r"(barrier));
                   EACH(i, {count})
                       PTX("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], {size}, [%2];"
                           : : "r"(base + i * {size}), "l"(in + i * {size // 4}), "r"(barrier));
               }}
               wait(barrier, step);"""
    return Loop(f"bulk_load_{count}_of_{size}", (1,), body, barriers(1))


def bulk_store(size, until):
    body = f"""if (t == 0) PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], {size};"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group{until} 0;" : : "l"(in + 131072), "r"(base));"""
    return Loop(f"bulk_store_{size}{until.replace('.', '_')}", (1,), body)


def matrices(instruction, count, address, transposed=""):
    (values,) = placeholders(count)
    operands = f"{values}, [%{count}]" if instruction == "ld" else f"[%{count}], {values}"
    listed = ", ".join(registers("(r + 4 * i)", count, "=r" if instruction == "ld" else "r"))
    lists = f'{listed} : "r"({address})' if instruction == "ld" else f': {listed}, "r"({address})'
    return f'PTX("{instruction}matrix.sync.aligned.m8n8.x{count}{transposed}.shared.b16 {operands};" : {lists});'


HMMA = mma(16, 16, "f16", "f32")
FFMA = 'asm volatile("fma.rn.f32 %0, %0, %1, %1;" : "+f"(f[{}]) : "f"(f[7]));'
WIDE_FFMA = 'asm volatile("fma.rn.f32 %0, %1, %2, %0;" : "+f"(f[j % 8]) : "f"(f[(j + 1) % 8]), "f"(f[(j + 2) % 8]));'
FMUL = 'asm volatile("mul.rn.f32 %0, %0, 0f3FC00000;" : "+f"(f[j % 8]));'
FMNMX = 'asm volatile("max.f32 %0, %0, %1;" : "+f"(f[j % 8]) : "f"(f[(j + 3) % 8]));'
EX2 = 'asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(f[j % 8]));'
ROW = "base + t % 32 * 16 + (step & 1) * 4096"
LOADS = f"{{ unsigned y[4]; load_matrices(y, {ROW} + 512 * j + 8192 * i); x[7] ^= y[0]; }}"
KEEP = "r[31] ^= x[7];"
MOVM = 'asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(r[{}]));'
MMA_FORMS = [
    *((16, k, "f16", result) for k in (8, 16) for result in ("f16", "f32")),
    *((16, 16, "bf16", "f32"), (16, 4, "tf32", "f32"), (16, 8, "tf32", "f32"), (16, 32, "f16", "f32", True)),
    *((8, 16, "s8", "s32"), (16, 16, "s8", "s32"), (16, 32, "s8", "s32"), (16, 256, "b1", "s32")),
    *((8, 4, "f64", "f64"), (16, 4, "f64", "f64"), (16, 8, "f64", "f64"), (16, 16, "f64", "f64")),
]
LOOPS = [
    *(loop for form in MMA_FORMS for loop in mma_loops(*form)),
    *(
        Loop(
            f"mma_12_with_{n}_ffma_each",
            (4, 16),
            f"EACH(i, 2) EACH(chain, 6) {{ {HMMA} EACH(j, {n}) {FFMA.format('j % 6')} }}",
        )
        for n in (12, 18, 30)
    ),
    *(
        Loop(
            f"mma_12_with_{4 * n}_ldmatrix",
            (16,),
            f"EACH(i, 4) {{ EACH(chain, 3) {HMMA} EACH(j, {n}) {LOADS} }} {KEEP}",
        )
        for n in (1, 2, 4)
    ),
    *(
        Loop(
            f"ldmatrix_x{n}_16_dependent",
            (1,),
            f"EACH(j, 16) EACH(i, 1) {matrices('ld', n, f'base + t * 16 + r[{n - 1}]')}",
        )
        for n in (1, 2, 4)
    ),
    *(
        Loop(
            f"{kind}matrix_x{n}{turned.replace('.', '_')}_8_independent",
            (1, 16),
            f"EACH(i, 8) {matrices(kind, n, ROW + ' + 512 * i', turned)}"
            + " EACH(i, 7) x[7] ^= r[4 * i]; f[0] = __uint_as_float(x[7]);" * (kind == "ld"),
        )
        for kind in ("ld", "st")
        for n, turned in ((1, ""), (2, ""), (4, ""), (4, ".trans"))
    ),
    Loop("movmatrix_16_dependent", (1,), f"EACH(i, 16) {MOVM.format(0)}"),
    Loop("movmatrix_16_independent", (1, 16), f"EACH(i, 16) {MOVM.format('i')}"),
    Loop("copy_16_bytes_from_l2_and_wait", (1,), copies(1)),
    Loop("copy_16_bytes_from_l1_and_wait", (1,), copies(1, cache="ca")),
    Loop("copy_nothing_and_wait", (1,), copies(0)),
    Loop("copies_8_from_l2", (1, 4, 16), copies(8, pending=4)),
    Loop("copies_8_from_l1", (1, 16), copies(8, cache="ca", pending=4)),
    Loop("copies_8_of_8_bytes_from_l1", (16,), copies(8, 8, "ca", "t * 2 + i % 2 * 2048", "t * 8", 4)),
    Loop("copies_8_of_4_bytes_from_l1", (1, 16), copies(8, 4, "ca", "t + i % 2 * 2048", "t * 4", 4)),
    Loop("copies_8_of_4_bytes_conflicting", (16,), copies(8, 4, "ca", "t + i % 2 * 2048", "t * 16", 4)),
    Loop("copies_8_in_rows_of_64", (16,), copies(8, source="t / 4 * 32 + t % 4 * 4 + i * 4096", pending=4)),
    Loop("copies_8_in_rows_of_32", (16,), copies(8, source="t / 2 * 32 + t % 2 * 4 + i * 8192", pending=4)),
    Loop(
        "copies_8_in_padded_rows_of_64",
        (16,),
        copies(8, source="t / 4 * 32 + t % 4 * 4 + i * 4096", target="t / 4 * 80 + t % 4 * 16", pending=4),
    ),
    Loop("copies_4_with_16_ldmatrix", (16,), copies(4, pending=4, meanwhile=f"EACH(j, 4) {LOADS}") + KEEP),
    Loop(
        "copies_4_in_rows_of_64_with_16_ldmatrix",
        (16,),
        copies(4, source="t / 4 * 32 + t % 4 * 4 + i * 4096", pending=4, meanwhile=f"EACH(j, 4) {LOADS}") + KEEP,
    ),
    Loop(
        "copies_4_in_padded_rows_with_16_ldmatrix",
        (16,),
        copies(
            4,
            source="t / 4 * 32 + t % 4 * 4 + i * 4096",
            target="t / 4 * 80 + t % 4 * 16",
            pending=4,
            meanwhile=f"EACH(j, 4) {LOADS}",
        )
        + KEEP,
    ),
    Loop(
        "copies_4_from_l1_with_16_ldmatrix",
        (16,),
        copies(4, cache="ca", pending=4, meanwhile=f"EACH(j, 4) {LOADS}") + KEEP,
    ),
    *(wgmma_loop("and_wait", n, count) for n in (8, 64, 128, 256) for count in (1, 4)),
    *(wgmma_loop("from_registers_and_wait", n, count, a_in="registers") for n in (8, 64, 128) for count in (1, 4)),
    *(wgmma_loop("overlapped", n, 8, 1) for n in (8, 16, 32, 64, 96, 128, 256)),
    *(wgmma_loop("from_registers_overlapped", n, 8, 1, a_in="registers") for n in (8, 16, 32, 64, 128)),
    *(wgmma_loop(element, 128, 8, 1, element=element) for element in ("bf16", "tf32", "e4m3", "s8")),
    wgmma_loop("transposed", 64, 8, 1, transposed=1),
    wgmma_loop("unswizzled", 64, 8, 1, swizzle=0),
    wgmma_loop("sparse", 128, 8, 1, sparse=True),
    *(
        wgmma_loop("then_128_ffma", 128, n, meanwhile=f"EACH(j, 128) {FFMA.format(0)}", warps=(4,))
        for n in (1, 2, 4, 8, 16)
    ),
    *(
        wgmma_loop(
            "from_registers_then_128_ffma",
            128,
            n,
            meanwhile=f"EACH(j, 128) {FFMA.format(0)}",
            warps=(4,),
            a_in="registers",
        )
        for n in (1, 2, 4, 8)
    ),
    wgmma_loop(
        "beside_16_ldmatrix",
        128,
        8,
        others=f"EACH(i, 4) EACH(j, 4) {LOADS} f[0] = __uint_as_float(x[7]);",
        warps=(8, 12),
    ),
    wgmma_loop("beside_240_ffma", 128, 8, others=f"EACH(j, 240) {FFMA.format('j % 6')}", warps=(12,)),
    Loop(
        "mbarrier_of_first_lanes",
        (1, 8),
        "if (t % 32 == 0) arrive(barrier); wait(barrier, step);",
        barriers("blockDim.x / 32"),
    ),
    Loop("mbarrier_of_all_lanes", (1, 8), "arrive(barrier); wait(barrier, step);", barriers("blockDim.x")),
    Loop(
        "mbarrier_ping_pong",
        (2,),
        "if (warp) wait(barrier, step), arrive(barrier + 8); else arrive(barrier), wait(barrier + 8, step);",
        barriers(32),
    ),
    Loop("mbarrier_8_polls", (1, 16), "EACH(i, 8) wait(barrier, 1);", barriers(1)),
    Loop("mbarrier_8_arrivals", (1, 16), "EACH(i, 8) arrive(barrier);", barriers(1024)),
    Loop(
        "copy_then_mbarrier",
        (1,),
        'PTX("cp.async.cg.shared.global [%0], [%1], 16; cp.async.mbarrier.arrive.noinc.shared.b64 [%2];"'
        ' : : "r"(base + 16 * t), "l"(in + 4 * t), "r"(barrier)); wait(barrier, step);',
        barriers(32),
    ),
    *(
        wgmma_loop(f"then_192_{name}", n, 4, meanwhile=f"EACH(j, 192) {{ {work} }}", warps=(4, 8), a_in=a_in)
        for name, work, n, a_in in (
            ("independent_ffma", FFMA.format("j % 6"), 128, "shared"),
            ("wide_ffma", WIDE_FFMA, 128, "shared"),
            ("wide_ffma_from_registers", WIDE_FFMA, 128, "registers"),
            ("wide_ffma", WIDE_FFMA, 256, "shared"),
            ("fmul", FMUL, 128, "shared"),
            ("fmnmx", FMNMX, 256, "shared"),
            ("of_which_48_ex2", f"if (j % 4) {FMUL} else {EX2}", 256, "shared"),
        )
    ),
    *(
        Loop(f"alone_192_{name}", (4, 8), f"EACH(j, 192) {{ {work} }}")
        for name, work in (("wide_ffma", WIDE_FFMA), ("fmul", FMUL), ("fmnmx", FMNMX))
    ),
    Loop("proxy_fence", (1, 8), 'tile[t] = step; PTX("fence.proxy.async.shared::cta;" : :);'),
    *(bulk_load(*shape) for shape in ((16,), (1024,), (8192,), (32768,), (128, 32), (1024, 32))),
    *(bulk_store(size, until) for size in (16, 32768) for until in (".read", "")),
]
