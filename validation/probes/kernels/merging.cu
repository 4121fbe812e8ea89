// Which of an SM's requests to the L2 merge? `lts__t_requests.sum` counts 1.5 for each that leaves the SM, as half go
// on to the other partition, on top of 10,000 to 45,000 that any launch makes.

#include "common.cuh"

// l1.merge_cycles: two stores to the halves of a line, so many cycles apart. Readings of the clock fill the gap,
// because the compiler keeps them in their place; each takes two cycles.
template <int Cycles>
__device__ void store_halves(unsigned* out) {
    unsigned x = threadIdx.x, zero = threadIdx.y;
    ROLLED for (int pair = 0; pair < 512; pair++) {
        unsigned* at = out + (blockIdx.x * 64 + pair % 64) * LINE_WORDS + threadIdx.x;
        long long times[Cycles / 2];
        store(at, x);
        UNROLLED for (long long& time : times) time = clock64();
        store(at + LINE_WORDS / 2, x);
        x = pause(x, 4);
        UNROLLED for (long long time : times) x += (time ^ time >> 32) & zero;
    }
}
#define HALVES(cycles) KERNEL halves_##cycles##_apart(unsigned* out) { store_halves<cycles>(out); }
HALVES(8)
HALVES(12)
HALVES(16)
HALVES(20)
HALVES(24)
HALVES(28)
HALVES(32)
HALVES(40)

// l1.merge_lines: each lane fills a sector of its own line, a word at a time. Past some number of lanes, none merge.
KERNEL line_for_each_lane(unsigned* out, int rounds) {
    unsigned x = threadIdx.x + 1;
    ROLLED for (int round = 0; round < rounds; round++) {
        unsigned* at = out + (round * THREADS + THREAD) * LINE_WORDS;
        UNROLLED for (int word = 0; word < 8; word++) store(at + word, x);
        x = pause(x, 6 * rounds);
    }
}

// The schedulers' queues take turns, so structs that merge when one warp writes them do not when many do.
KERNEL structs_of_8(unsigned* out, int rounds, int rest) {
    unsigned x = threadIdx.x + 1;
    ROLLED for (int round = 0; round < rounds; round++) {
        UNROLLED for (int field = 0; field < 8; field++) store(out + (round * THREADS + THREAD) * 8 + field, x);
        x = pause(x, rest);
    }
}

// Stores of different warps merge too: the block's warps write alternate words of the same lines.
KERNEL across_warps(unsigned* out, int rounds, int rest) {
    unsigned x = threadIdx.x + 1;
    out += blockIdx.x * blockDim.x + LANE * (blockDim.x / 32) + threadIdx.x / 32;
    ROLLED for (int round = 0; round < rounds; round++) {
        __syncthreads();
        out[round * THREADS] = x;
        x = pause(x, rest);
    }
}

// So do loads that miss: two sectors of each of four lines, with or without a pause between them.
KERNEL load_pairs(unsigned* out, const unsigned* zeros, int rounds, int gap) {
    const unsigned* at = zeros + (THREAD / 32 * rounds * 4 + LANE % 4) * LINE_WORDS + LANE / 4;
    unsigned x = threadIdx.x, loaded = 0;
    ROLLED for (int round = 0; round < rounds; round++) {
        unsigned first = at[0];
        x = pause(x, gap);
        loaded += first + at[8];
        at += 4 * LINE_WORDS + loaded;
    }
    out[THREAD] = x + loaded;
}
