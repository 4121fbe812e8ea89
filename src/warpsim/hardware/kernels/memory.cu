// The L2, DRAM and global atomics. Loads go round the L1, except where a name says otherwise.

#include "common.cuh"

struct Load {
    template <typename T>
    static __device__ __forceinline__ T start(T* at) { return __ldcg(at); }
    template <typename T>
    static __device__ __forceinline__ unsigned finish(T*, T value, unsigned) { return fold(value); }
};

struct Copy : Load {
    template <typename T>
    static __device__ __forceinline__ unsigned finish(T* at, T value, unsigned destination) {
        *(T*)((char*)at + destination) = value;
        return 0;
    }
};

#define WRITER(name, statement)                                                                 \
    struct name : Load {                                                                        \
        template <typename T>                                                                   \
        static __device__ __forceinline__ T start(T* at) { statement; return T{}; }             \
    };

// An addend that differs by lane keeps the compiler from merging a warp's atomics.
WRITER(Store, *at = T{})
WRITER(Add, atomicAdd(at, threadIdx.x))
WRITER(AddFloat, atomicAdd((float*)at, 1.0f))

struct FetchAdd : Load {
    static __device__ __forceinline__ unsigned start(unsigned* at) { return atomicAdd(at, threadIdx.x); }
};

// Each warp makes `InFlight` accesses a round, at the offsets that `next` yields.
template <typename Access, typename T, int InFlight, typename Offsets>
__device__ __forceinline__ void traffic(char* data, char* base, unsigned rounds, unsigned destination, Offsets next) {
    unsigned loaded = 0;
    ROLLED for (unsigned round = 0; round < rounds; round++) {
        T *at[InFlight], values[InFlight];
        UNROLLED for (int i = 0; i < InFlight; i++) values[i] = Access::start(at[i] = (T*)(base + next()));
        UNROLLED for (int i = 0; i < InFlight; i++) loaded += Access::finish(at[i], values[i], destination);
    }
    keep(data, loaded);
}

// The grid's warps take consecutive pieces `step` bytes apart, and start again after `period` (a power of two) pieces
// each. So no two warps meet, except that `sharers` neighbouring blocks take the same pieces.
#define WALK(name, Access, T, InFlight)                                                                       \
    KERNEL name(char* data, unsigned rounds, unsigned period, unsigned step, unsigned stride, unsigned lanes, \
                unsigned sharers, unsigned destination) {                                                     \
        unsigned lane = threadIdx.x % 32, warps = blockDim.x / 32, piece = 0;                                 \
        unsigned leap = gridDim.x / sharers * warps * step;                                                   \
        char* mine = data + (blockIdx.x / sharers * warps + threadIdx.x / 32) * step + lane * stride;         \
        auto next = [&] { return (piece++ & (period - 1)) * leap; };                                          \
        if (lane < lanes) traffic<Access, T, InFlight>(data, mine, rounds, destination, next);                \
    }

WALK(load_4x1, Load, unsigned, 1)
WALK(load_4x8, Load, unsigned, 8)
WALK(load_16x4, Load, uint4, 4)
WALK(store_4x8, Store, unsigned, 8)
WALK(store_16x4, Store, uint4, 4)
WALK(copy_4x1, Copy, unsigned, 1)
WALK(copy_16x4, Copy, uint4, 4)
WALK(add_4x8, Add, unsigned, 8)
WALK(add_float_4x8, AddFloat, unsigned, 8)

// Reads a stream, and stores each round of it over the last, so that the stores stay in the L2.
KERNEL relay(char* data, unsigned rounds) {
    unsigned threads = gridDim.x * blockDim.x;
    uint4 *to = (uint4*)data + blockIdx.x * blockDim.x + threadIdx.x, *from = to, values[4];
    ROLLED for (unsigned round = 0; round < rounds; round++) {
        from += 4 * threads;
        UNROLLED for (int i = 0; i < 4; i++) values[i] = __ldcg(from + i * threads);
        UNROLLED for (int i = 0; i < 4; i++) to[i * threads] = values[i];
    }
}

// Each group of `together` lanes takes that many consecutive words, at random places in the first `span` bytes.
#define SCATTER(name, Access)                                                                             \
    KERNEL name(char* data, unsigned rounds, unsigned span, unsigned together) {                          \
        unsigned state = (blockIdx.x * blockDim.x + threadIdx.x) / together * 2654435761u;                \
        unsigned size = 4 * together, places = span / size;                                               \
        state ^= state >> 15;                                                                             \
        auto next = [&] { return __umulhi(state = state * 1664525 + 1013904223, places) * size; };        \
        traffic<Access, unsigned, 8>(data, data + threadIdx.x % together * 4, rounds, 0, next);           \
    }

SCATTER(scattered_load, Load)
SCATTER(scattered_store, Store)
SCATTER(scattered_add, Add)
SCATTER(scattered_fetch_add, FetchAdd)

// The block first sweeps over `swept` bytes. Then its first `lanes` threads step from line to line, each step waiting
// for the zero that the one before it read.
#define CHASE(name, access)                                                                    \
    KERNEL name(char* data, unsigned steps, unsigned stride, unsigned swept, unsigned lanes) { \
        unsigned loaded = 0, offset = threadIdx.x * stride;                                    \
        for (unsigned at = 128 * threadIdx.x; at < swept; at += 128 * blockDim.x)              \
            loaded |= __ldcg((unsigned*)(data + at));                                          \
        if (__syncthreads_or(loaded) || threadIdx.x >= lanes) return;                          \
        ROLLED for (unsigned step = 0; step < steps; step++) {                                 \
            unsigned* at = (unsigned*)(data + offset);                                         \
            offset += lanes * stride + (access);                                               \
        }                                                                                      \
        keep(data, offset);                                                                    \
    }

CHASE(chase_l1, __ldca(at))
CHASE(chase, __ldcg(at))
CHASE(chase_atomic, atomicExch(at, 0))
CHASE(chase_fence, (__threadfence(), __ldcg(at)))
