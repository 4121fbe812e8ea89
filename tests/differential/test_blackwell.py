"""Blackwell's own instructions, against the longer code that does the same on an H100."""

import numpy as np
import pytest

import warpsim

from .families import BLOCK, GRID, Family, Suite

PREAMBLE = r"""
#include <cuda_bf16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#if __CUDA_ARCH__ >= 1000
#define MIXED(line, otherwise) PTX(line)
#else
#define MIXED(line, otherwise) PTX(otherwise)
#define __fadd2_rz(p, q) make_float2(__fadd_rz(p.x, q.x), __fadd_rz(p.y, q.y))
#define __fmul2_ru(p, q) make_float2(__fmul_ru(p.x, q.x), __fmul_ru(p.y, q.y))
#define __ffma2_rn(p, q, r) make_float2(fmaf(p.x, q.x, r.x), fmaf(p.y, q.y, r.y))
#endif
"""
FAMILIES = (
    Family(
        "pairs",
        "float",
        "float2",
        cuda="""__ffma2_rn(a, b, c)
            __ffma2_rn(make_float2(a.x, a.x), make_float2(2, 2), make_float2(-c.y, -c.x))
            <__fadd2_rz|__fmul2_ru>(make_float2(-a.x, a.y), make_float2(fabsf(b.x), fabsf(b.y)))
            __nv_cvt_float2_to_fp4x2(a, __NV_E2M1, cudaRoundNearest)
            __nv_cvt_float2_to_fp6x2(a, __NV_<E3M2|E2M3>, cudaRoundNearest)
            __nv_cvt_float2_to_e8m0x2(a, __NV_<SATFINITE|NOSAT>, cudaRound<Zero|PosInf>)
            __nv_cvt_fp4x2_to_halfraw2((u8)B, __NV_E2M1)
            __nv_cvt_fp6x2_to_halfraw2(B & 0x3f3f, __NV_<E3M2|E2M3>)
            __nv_cvt_e8m0x2_to_bf162raw((u16)B)""",
    ),
    Family(
        "mixed",
        "half",
        cuda="""MIXED("add.rn.f32.f16 d, ah, c", "cvt.f32.f16 t, ah; add.rn.f32 d, t, c")
            MIXED("sub.rn.f32.bf16 d, ah, c", "cvt.f32.bf16 t, ah; sub.rn.f32 d, t, c")
            MIXED("fma.rz.f32.f16 d, ah, bh, c", "cvt.f32.f16 t, ah; cvt.f32.f16 u, bh; fma.rz.f32 d, t, u, c")""",
    ),
)


def results(gpu):
    module, rows = warpsim.compile(Suite("blackwell", PREAMBLE, FAMILIES).source(), gpu=gpu), {}
    for family in FAMILIES:
        arguments = family.arguments()
        module[family.name].run(GRID, BLOCK, arguments, gpu=gpu)
        rows |= dict(zip(family.checks, arguments[1], strict=True))
    return rows


@pytest.mark.parametrize("gpu", ["b200", pytest.param("rtx5090", marks=pytest.mark.exhaustive)])
def test_results_equal_hoppers(gpu):
    expected = results("h100")
    assert [check.strip() for check, row in results(gpu).items() if not np.array_equal(row, expected[check])] == []
