// Launches, blocks, barriers, branches and the instruction caches.

#include "common.cuh"

KERNEL empty(char*) {}

KERNEL load_and_store(char* data) {
    unsigned* word = (unsigned*)data + 8 * blockIdx.x;
    if (threadIdx.x == 0) word[0] = word[1];
}

KERNEL spin(char*, unsigned cycles) {
    for (unsigned start = clock(); cycles_since(start) < cycles;) {}
}

KERNEL barriers(char*, unsigned rounds) {
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 64; i++) __syncthreads();
}

KERNEL short_loop(char* data, unsigned rounds) {
    float x = threadIdx.x;
    ROLLED for (unsigned round = 0; round < rounds; round++) x *= x;
    keep(data, x);
}

// Inner loops, because the compiler would predicate anything simpler.
KERNEL two_ways(char* data, unsigned rounds, unsigned lanes, unsigned inner) {
    float x = threadIdx.x;
    ROLLED for (unsigned round = 0; round < rounds; round++) {
        if ((threadIdx.x + round) % 32 < lanes) {
            ROLLED for (unsigned i = 0; i < inner; i++) x *= x;
        } else {
            ROLLED for (unsigned i = 0; i < inner; i++) x = fmaf(x, x, 1.0f);
        }
    }
    keep(data, x);
}

template <int Instructions>
__device__ __forceinline__ void straight(char* data, unsigned rounds) {
    float x[8], sum = 0;
    UNROLLED for (int k = 0; k < 8; k++) x[k] = threadIdx.x + k;
    ROLLED for (unsigned round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < Instructions / 8; i++)
            UNROLLED for (int k = 0; k < 8; k++) x[k] *= x[k];
    UNROLLED for (int k = 0; k < 8; k++) sum += x[k];
    keep(data, sum);
}

KERNEL straight_1024(char* data, unsigned rounds) { straight<1024>(data, rounds); }
KERNEL straight_4096(char* data, unsigned rounds) { straight<4096>(data, rounds); }
