// Shared memory, shuffles, the L1 and the constant cache. A round is 32 instructions a warp.

#include "common.cuh"

constexpr int ROUND = 32;

extern __shared__ uint4 shared[];
__constant__ unsigned zeros[8192];

// `lanes_together` neighbours have one address, and the next are `stride` bytes on.
__device__ __forceinline__ unsigned lane_offset(unsigned stride, unsigned lanes_together) {
    return threadIdx.x % 32 / lanes_together * stride;
}

#define SHARED_RATE(name, instruction)                                                           \
    KERNEL __launch_bounds__(1024)                                                               \
    name(char* data, unsigned rounds, unsigned stride, unsigned lanes_together) {                \
        unsigned at = __cvta_generic_to_shared(shared) + lane_offset(stride, lanes_together);    \
        ROLLED for (unsigned round = 0; round < rounds; round++)                                 \
            UNROLLED for (int i = 0; i < ROUND; i++)                                             \
                asm volatile("{ .reg .b32 a, b, c, d; " instruction " }" ::"r"(at), "r"(round)); \
    }

SHARED_RATE(shared_load_4, "ld.volatile.shared.b32 a, [%0];")
SHARED_RATE(shared_load_16, "ld.volatile.shared.v4.b32 {a, b, c, d}, [%0];")
SHARED_RATE(shared_store_4, "st.volatile.shared.b32 [%0], %1;")
SHARED_RATE(shared_atomic, "red.shared.add.u32 [%0], %0;")

template <typename T>
__device__ __forceinline__ void l1_load(char* data, unsigned rounds, unsigned stride, unsigned lanes_together) {
    const char* at = data + lane_offset(stride, lanes_together);
    unsigned loaded = 0;
    ROLLED for (unsigned round = 0; round < rounds; round++) {
        UNROLLED for (int i = 0; i < ROUND; i++) loaded |= fold(*(const T*)(at + 512 * i));
        at += loaded;
    }
    keep(data, loaded);
}

KERNEL l1_load_4(char* data, unsigned rounds, unsigned stride, unsigned lanes_together) {
    l1_load<unsigned>(data, rounds, stride, lanes_together);
}
KERNEL l1_load_16(char* data, unsigned rounds, unsigned stride, unsigned lanes_together) {
    l1_load<uint4>(data, rounds, stride, lanes_together);
}

// Each result is the next operand, with no arithmetic between them.
#define CHAIN(value, next)                                   \
    ROLLED for (unsigned round = 0; round < rounds; round++) \
        UNROLLED for (int i = 0; i < ROUND; i++) value = next;

__device__ __forceinline__ unsigned follow_shared(unsigned at) {
    asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at)::"memory");
    return at;
}

__device__ __forceinline__ unsigned long long follow_global(unsigned long long at) {
    asm volatile("ld.global.u64 %0, [%0];" : "+l"(at)::"memory");
    return at;
}

KERNEL shared_chain(char* data, unsigned rounds) {
    unsigned* word = (unsigned*)shared + threadIdx.x;
    unsigned at = *word = __cvta_generic_to_shared(word);
    __syncthreads();
    CHAIN(at, follow_shared(at))
    keep(data, at);
}

KERNEL l1_chain(char* data, unsigned rounds) {
    unsigned long long* word = (unsigned long long*)data + threadIdx.x;
    unsigned long long at = *word = (unsigned long long)word;
    __syncthreads();
    CHAIN(at, follow_global(at))
    keep(data, at);
}

KERNEL shuffle_chain(char* data, unsigned rounds) {
    unsigned x = threadIdx.x;
    CHAIN(x, __shfl_xor_sync(~0u, x, 1))
    keep(data, x);
}

__device__ __forceinline__ unsigned constant_at(unsigned offset) { return *(unsigned*)((char*)zeros + offset); }

KERNEL constant_chain(char* data, unsigned rounds) {
    unsigned at = threadIdx.x / 32 * 4;
    CHAIN(at, constant_at(at))
    keep(data, at);
}

KERNEL constant_load(char* data, unsigned rounds, unsigned stride, unsigned lanes_together) {
    unsigned at = lane_offset(stride, lanes_together), loaded = 0;
    ROLLED for (unsigned round = 0; round < rounds; round++) {
        UNROLLED for (int i = 0; i < ROUND; i++) loaded |= constant_at(at + 4 * i);
        at += loaded;
    }
    keep(data, loaded);
}

KERNEL constant_stride(char* data, unsigned steps, unsigned stride) {
    unsigned at = threadIdx.x / 32 * 4;
    ROLLED for (unsigned step = 0; step < steps; step++) at += stride + constant_at(at);
    keep(data, at);
}

// Operands at a uniform index, a new line each time. Each block starts elsewhere in a ring of `lines`.
KERNEL constant_operands(char* data, unsigned steps, unsigned lines) {
    float x = threadIdx.x;
    unsigned line = 7 * blockIdx.x;
    ROLLED for (unsigned step = 0; step < steps; step++)
        x = fmaf(x, x, __uint_as_float(constant_at(64 * (line++ & (lines - 1)))));
    keep(data, x);
}

// A loop that is bound by shared loads, with or without a barrier before every four.
template <bool Barriers>
__device__ __forceinline__ void shared_phases(char* data, unsigned rounds) {
    const volatile unsigned* words = (unsigned*)shared + threadIdx.x;
    unsigned loaded = 0;
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < ROUND; i++) {
            if (Barriers && i % 4 == 0) __syncthreads();
            loaded += words[32 * (i % 4)];
        }
    keep(data, loaded);
}

KERNEL four_loads(char* data, unsigned rounds) { shared_phases<false>(data, rounds); }
KERNEL four_loads_and_barrier(char* data, unsigned rounds) { shared_phases<true>(data, rounds); }

// An index that is known only at run time puts the array in local memory.
KERNEL local_store(char* data, unsigned rounds, unsigned first) {
    volatile unsigned words[2 * ROUND];
    first += threadIdx.y;
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < ROUND; i++) words[first + i] = round;
    keep(data, words[first]);
}
