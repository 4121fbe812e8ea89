// Stores and atomics in the L2.

#include "common.cuh"

// l2.incomplete_share and l2.fill_bytes: random words leave sectors partly written. Past some size of table the L2
// completes them from DRAM, which shows in `dram__bytes_read.sum` and the time. Eight lanes together write whole ones.
KERNEL random_stores(unsigned* table, int words, int together, int rounds) {
    Random random(THREAD / together);
    table += THREAD % together;
    ROLLED for (int round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 4; i++) table[random.below(words / together) * together] = 1;
}

// l2.dirty_share: what `dram__bytes_write.sum` lacks of the array is still in the L2 when the kernel ends.
KERNEL fill(uint4* out) { out[THREAD] = make_uint4(1, 1, 1, 1); }

// l2.link_buffer_cycles: each line from DRAM is stored `copies` times within the L2. The link between the partitions
// is the limit, yet no warp stalls for `lg_throttle`: the loads wait for it, and the stores run ahead.
KERNEL over_the_link(uint4* out, const uint4* in, int rounds, int copies) {
#pragma unroll 2
    for (int round = 0; round < rounds; round++) {
        uint4 value = in[round * THREADS + THREAD];
        for (int copy = 0; copy < copies; copy++) out[(round * copies + copy) % 4 * THREADS + THREAD] = value;
    }
}

// l2.slices, and which lines share one: a small table keeps only a few of the slices' atomic units busy.
KERNEL random_adds(unsigned* table, int words) {
    Random random(THREAD);
    UNROLLED for (int i = 0; i < 4; i++) atomicAdd(table + random.below(words), threadIdx.x);
}
