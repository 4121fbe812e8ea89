// The queues before the L1, and its tags.

#include "common.cuh"

// load_store.global_queue_depth: each warp has four loads of eight passes in flight. Stalls for `lg_throttle` begin
// when a scheduler's warps have more between them than its queue holds.
KERNEL queued_hits(unsigned* out, const unsigned* zeros, int rounds) {
    const unsigned* at = zeros + LANE / 4 * LINE_WORDS + LANE % 4;
    ROLLED for (int round = 0; round < rounds; round++) {
        unsigned loaded = 0;
        UNROLLED for (int i = 0; i < 4; i++) loaded += __ldca(at + 1024 * i);
        at += loaded;
    }
    out[THREAD] = at - zeros;
}

// The hash from a line to its tag bank: lanes are `lines` apart, and a word more so that their data never conflict.
// A load takes a cycle for each line of its busiest bank.
KERNEL tag_pitch(unsigned* out, const unsigned* zeros, int rounds, int lines) {
    const unsigned* at = zeros + LANE * (lines * LINE_WORDS + 1);
    ROLLED for (int round = 0; round < rounds; round++) {
        unsigned loaded = 0;
        UNROLLED for (int i = 0; i < 8; i++) loaded += __ldca(at + i);
        at += loaded;
    }
    out[THREAD] = at - zeros;
}

// load_store.shared_waits_for: how far do shuffles overlap with other warps' slow gathers?
KERNEL gather_and_shuffle(unsigned* out, const unsigned* table, int words, int rounds, int shuffles) {
    Random random(THREAD);
    unsigned sum = threadIdx.x;
    ROLLED for (int round = 0; round < rounds; round++) {
        sum += table[random.below(words)];
        ROLLED for (int i = 0; i < shuffles; i++) sum = 3 * sum + __shfl_xor_sync(~0u, sum, 1);
    }
    out[THREAD] = sum + 1;
}
