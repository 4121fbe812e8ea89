// Tensor cores. A round is 32 products a warp.

#include "common.cuh"

constexpr int ROUND = 32;

// `amount` counts rounds, or with `Timed` cycles: these instructions can lower the clock, and that finds how far.
template <bool Timed, typename Round>
__device__ __forceinline__ void repeat(unsigned amount, Round round) {
    unsigned start = Timed ? clock() : 0;
    ROLLED for (unsigned done = 0; Timed ? __syncthreads_or(cycles_since(start) < amount) : done < amount; done++)
        round();
}

template <typename Product, typename Sum, int Chains, bool Timed>
__device__ __forceinline__ void products(char* data, unsigned amount) {
    Sum sums[Chains][4], total = 0;
    unsigned in[6];
    UNROLLED for (int i = 0; i < 6; i++) in[i] = threadIdx.x * 2654435761u * (i + 1) & 0xb7ffb7ff;
    UNROLLED for (int i = 0; i < 4 * Chains; i++) sums[i / 4][i % 4] = i;
    repeat<Timed>(amount, [&] { UNROLLED for (int i = 0; i < ROUND; i++) Product::apply(sums[i % Chains], in); });
    UNROLLED for (int i = 0; i < 4 * Chains; i++) total += sums[i / 4][i % 4];
    keep(data, total);
}

#define PRODUCT(name, Sum, ...)                                                                           \
    struct name {                                                                                         \
        static __device__ __forceinline__ void apply(Sum (&c)[4], unsigned (&in)[6]) {                    \
            asm volatile("mma.sync.aligned." __VA_ARGS__);                                                \
        }                                                                                                 \
    };                                                                                                    \
    KERNEL name##_rate(char* data, unsigned rounds) { products<name, Sum, 4, false>(data, rounds); }      \
    KERNEL name##_clock(char* data, unsigned cycles) { products<name, Sum, 4, true>(data, cycles); }

#define FOUR_SUMS(kind)                                                       \
    " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"        \
        : "+" kind(c[0]), "+" kind(c[1]), "+" kind(c[2]), "+" kind(c[3]) : INPUTS
#define INPUTS "r"(in[0]), "r"(in[1]), "r"(in[2]), "r"(in[3]), "r"(in[4]), "r"(in[5])

PRODUCT(fp16_fp32, float, "m16n8k16.row.col.f32.f16.f16.f32" FOUR_SUMS("f"))
PRODUCT(tf32, float, "m16n8k8.row.col.f32.tf32.tf32.f32" FOUR_SUMS("f"))
PRODUCT(int8, unsigned, "m16n8k32.row.col.s32.s8.s8.s32" FOUR_SUMS("r"))
PRODUCT(fp16, unsigned, "m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
        : "+r"(c[0]), "+r"(c[1]) : INPUTS)
PRODUCT(fp64, double, "m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[0]), "+d"(c[1]) : "d"(double(in[0])), "d"(double(in[1])))

KERNEL chain_rate(char* data, unsigned rounds) { products<fp16_fp32, float, 1, false>(data, rounds); }
KERNEL chain_clock(char* data, unsigned cycles) { products<fp16_fp32, float, 1, true>(data, cycles); }

#if __CUDA_ARCH__ == 900
#define EIGHT(i) "+f"(c[i]), "+f"(c[i + 1]), "+f"(c[i + 2]), "+f"(c[i + 3]), "+f"(c[i + 4]), "+f"(c[i + 5]), \
                 "+f"(c[i + 6]), "+f"(c[i + 7])

// 64 x 64 x 16 for four warps, with A in registers and B in shared memory.
template <bool Timed>
__device__ __forceinline__ void warpgroup_products(char* data, unsigned amount) {
    __shared__ __align__(1024) unsigned tile[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) tile[i] = i * 2654435761u & 0xb7ffb7ff;
    asm volatile("fence.proxy.async;");
    __syncthreads();
    unsigned long long swizzled = __cvta_generic_to_shared(tile) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62;
    uint4 a = ((uint4*)tile)[threadIdx.x];
    float c[32] = {}, total = 0;
    repeat<Timed>(amount, [&] {
        asm volatile("wgmma.fence.sync.aligned;");
        UNROLLED for (int i = 0; i < ROUND; i++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, "
                         "%10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, "
                         "%28, %29, %30, %31}, {%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
                         : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24)
                         : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(swizzled));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    });
    UNROLLED for (int i = 0; i < 32; i++) total += c[i];
    keep(data, total);
}

KERNEL warpgroup_rate(char* data, unsigned rounds) { warpgroup_products<false>(data, rounds); }
KERNEL warpgroup_clock(char* data, unsigned cycles) { warpgroup_products<true>(data, cycles); }
#endif
