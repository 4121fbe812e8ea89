// Operations that get in each other's way.

#include "common.cuh"

// pipes.special.queue_depth: sines among multiply-adds. Near the mix that would fill both the special-function unit
// and the scheduler, the shorter the unit's queue, the less the two overlap. With `Coupled`, each kind uses the
// other's results.
template <int MultiplyAdds, bool Coupled>
__device__ void sines(float* out, int rounds) {
    float a[4], b[4];
    UNROLLED for (int j = 0; j < 4; j++) a[j] = b[j] = (threadIdx.x + j) / 256.f;
    ROLLED for (int round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 16; i++) {
            a[i % 4] = __sinf(a[i % 4] + (Coupled ? b[i % 4] : 0.f));
            UNROLLED for (int k = i; k < i + MultiplyAdds; k++)
                b[k % 4] = b[k % 4] * 0.25f + (Coupled ? a[(i + 3) % 4] : 0.5f);
        }
    out[THREAD] = a[0] + a[1] + a[2] + a[3] + b[0] + b[1] + b[2] + b[3];
}

KERNEL sines_alone(float* out, int rounds) { sines<0, false>(out, rounds); }
KERNEL sines_among_4(float* out, int rounds) { sines<4, false>(out, rounds); }
KERNEL sines_among_6(float* out, int rounds) { sines<6, false>(out, rounds); }
KERNEL sines_among_8(float* out, int rounds) { sines<8, false>(out, rounds); }
KERNEL sines_coupled_to_6(float* out, int rounds) { sines<6, true>(out, rounds); }

// operations.int_multiply_wide: a wide product takes four cycles of its pipe. Two other instructions would fit beside
// it, unless it holds their pipe as well (`also_holds`) or the scheduler (`dispatch_cycles`).
template <typename T, typename Step>
__device__ void wide_among(unsigned* out, int rounds, Step step) {
    unsigned low[4], high[4], sum = 1;
    T others[8];
    UNROLLED for (int j = 0; j < 8; j++) others[j] = low[j / 2] = high[j / 2] = THREAD + j;
    ROLLED for (int round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 32; i++) {
            asm volatile("{ .reg .b64 w; mul.wide.u32 w, %0, %1; mov.b64 {%0, %1}, w; }"
                         : "+r"(low[i % 4]), "+r"(high[i % 4]));
            UNROLLED for (int j = 2 * i; j < 2 * i + 2; j++) others[j % 8] = step(others[j % 8]);
        }
    UNROLLED for (int j = 0; j < 8; j++) sum += low[j / 2] + high[j / 2] + unsigned(others[j]);
    out[THREAD] = sum;
}

KERNEL wide_among_multiply_adds(unsigned* out, int rounds) {
    wide_among<float>(out, rounds, [](float x) { return fmaf(x, 0.5f, 1.f); });
}
KERNEL wide_among_shifts(unsigned* out, int rounds) {
    wide_among<unsigned>(out, rounds, [](unsigned x) { return __funnelshift_l(x, x, x); });
}
