// Reads that hit in the L2.

#include "common.cuh"

// l2.merged_cost: `sharers` blocks read the same lines at about the same time, `sectors` of each. They are neighbours
// in the grid, or else spread over it.
KERNEL shared_reads(unsigned* out, const uint4* in, int rounds, int sectors, int sharers, int spread) {
    constexpr unsigned TABLE = 1 << 19, LINE = 8, PIECE = 16 * LINE;  // in elements; a warp has a piece at a time
    unsigned groups = gridDim.x / sharers, group = spread ? blockIdx.x % groups : blockIdx.x / sharers;
    unsigned warps = blockDim.x / 32, lanes = 2 * sectors, loaded = 1;
    in += (group * warps + threadIdx.x / 32) * PIECE + LANE / lanes * LINE + LANE % lanes;
    ROLLED for (int round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 4; i++) {
            uint4 value = __ldcg(in + (4 * round + i) * groups * warps * PIECE % TABLE);
            loaded += value.x ^ value.y ^ value.z ^ value.w;
        }
    out[THREAD] = loaded;
}

// l2.sector_cycles: a chase through 64 lines, in which each thread reads another sector of the line.
KERNEL chase_sectors(unsigned* out, const unsigned* zeros, int steps) {
    unsigned line = 0;
    ROLLED for (int step = 0; step < steps; step++)
        line += 1 + __ldcg(zeros + line % 64 * LINE_WORDS + 8 * threadIdx.x);
    out[THREAD] = line;
}
