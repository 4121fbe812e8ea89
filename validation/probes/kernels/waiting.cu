// Fences and barriers.

#include "common.cuh"

// load_store.fence_cycles: does a store before a fence add its own round trip, and do many warps' fences queue?
KERNEL store_and_fence(int* out, int rounds) {
    ROLLED for (int round = 0; round < rounds; round++) {
        out[THREAD] = round;
        __threadfence();
    }
}

// What does a reduction add to a barrier's latency (one warp an SM) and to its cost (full SMs)?
#define BARRIERS(name, statement)                            \
    KERNEL name(int* out, int rounds) {                      \
        int x = threadIdx.x;                                 \
        ROLLED for (int round = 0; round < rounds; round++)  \
            UNROLLED for (int i = 0; i < 4; i++) statement;  \
        out[THREAD] = x;                                     \
    }

BARRIERS(barrier_plain, (__syncthreads(), x += round))
BARRIERS(barrier_or, x += __syncthreads_or(x == round))
BARRIERS(barrier_count, x += __syncthreads_count(x == round))
