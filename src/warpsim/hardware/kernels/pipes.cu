// Arithmetic: a round is 128 operations a warp, in eight chains for the rate or in one for the latency.
// No operation reads more than one register from a bank.

#include "common.cuh"

constexpr int ROUND = 128;

template <typename Operation, typename T, int Chains>
__device__ __forceinline__ T chains(unsigned rounds) {
    T x[Chains], sum = 0;
    UNROLLED for (int k = 0; k < Chains; k++) x[k] = threadIdx.x * (k + 1);
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < ROUND; i++) Operation::apply(x[i % Chains], i % Chains);
    UNROLLED for (int k = 0; k < Chains; k++) sum += x[k];
    return sum;
}

#define OPERATION(name, type, statement)                                                              \
    struct name {                                                                                     \
        static __device__ __forceinline__ void apply(type& x, int chain) { statement; }               \
    };                                                                                                \
    KERNEL name##_rate(char* data, unsigned rounds) { keep(data, chains<name, type, 8>(rounds)); }    \
    KERNEL name##_latency(char* data, unsigned rounds) { keep(data, chains<name, type, 1>(rounds)); }

OPERATION(fp32, float, x = fmaf(x, x, 0.25f))
OPERATION(fp16, unsigned, asm("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(x)))
OPERATION(fp64, double, x = fma(x, x, 0.25))
OPERATION(int_multiply, unsigned, x = x * x + 3)
OPERATION(int_multiply_wide, unsigned, x = __umulhi(x, x))
OPERATION(shift, unsigned, x = __funnelshift_l(x, x, x))
OPERATION(bit_count, unsigned, x = __popc(x))
OPERATION(convert, unsigned, x = __float_as_uint(__uint2float_ru(x)))
OPERATION(special, float, asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x)))

// Two kinds in turn: they overlap unless they share a pipe.
OPERATION(fp32_and_shift, unsigned, chain % 2 ? shift::apply(x, 0) : fp32::apply((float&)x, 0))
OPERATION(fp32_and_int_multiply, unsigned, chain % 2 ? int_multiply::apply(x, 0) : fp32::apply((float&)x, 0))
OPERATION(fp32_and_fp16, unsigned, chain % 2 ? fp16::apply(x, 0) : fp32::apply((float&)x, 0))

// Three different registers an instruction, which is more than the banks deliver in a cycle.
KERNEL three_registers(char* data, unsigned rounds) {
    float x[8], sum = 0;
    UNROLLED for (int k = 0; k < 8; k++) x[k] = threadIdx.x * (k + 1);
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < ROUND; i++) x[i % 8] = fmaf(x[(i + 1) % 8], x[(i + 3) % 8], x[i % 8]);
    UNROLLED for (int k = 0; k < 8; k++) sum += x[k];
    keep(data, sum);
}

// Three too, but the reuse cache holds one of them.
KERNEL outer_product(char* data, unsigned rounds) {
    float x[8], y[8], sums[64] = {}, sum = 0, *mine = (float*)data + threadIdx.x;
    UNROLLED for (int k = 0; k < 8; k++) x[k] = mine[k], y[k] = mine[8 + k];
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < ROUND; i++) sums[i % 64] = fmaf(x[i / 8 % 8], y[i % 8], sums[i % 64]);
    UNROLLED for (int k = 0; k < 64; k++) sum += sums[k];
    keep(data, sum);
}

// All warps compete for one pipe, and then one of them goes on alone. The more that the scheduler favours that warp,
// the sooner it gets there, and the more of its solo is hidden.
KERNEL race(char* data, unsigned rounds, unsigned soloist) {
    keep(data, chains<shift, unsigned, 8>(rounds));
    if (threadIdx.x / 32 == soloist) keep(data, chains<special, float, 1>(rounds));
}
