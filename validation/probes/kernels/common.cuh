#define KERNEL extern "C" __global__ void
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define LANE (threadIdx.x % 32)

constexpr int LINE_WORDS = 32;

// A store that the compiler neither joins with its neighbours nor moves.
__device__ __forceinline__ void store(unsigned* at, unsigned value) {
    asm volatile("st.global.u32 [%0], %1;" ::"l"(at), "r"(value) : "memory");
}

// Some 30 cycles a round, in which the warp leaves memory alone.
__device__ __forceinline__ unsigned pause(unsigned x, int rounds) {
    ROLLED for (; rounds > 0; rounds--) x = x * x + 1;
    return x;
}

struct Random {
    unsigned state;

    __device__ explicit Random(unsigned seed) : state((seed + 1) * 2654435761u) {
        state = (state ^ state >> 15) * 2246822519u;
        state ^= state >> 13;
    }
    __device__ unsigned below(unsigned limit) { return __umulhi(state = state * 1664525 + 1013904223, limit); }
};
