// How many 64-byte lines of constant operands does a scheduler keep? The time jumps when a loop needs more.

#include "common.cuh"

__constant__ float TABLE[1024] = {1};

// constants.indexed_operand_lines: operands at a uniform index.
KERNEL indexed_operands(float* out, int steps, int lines) {
    float x = threadIdx.x;
    int line = 0;
    ROLLED for (int step = 0; step < steps; step++) {
        x = fmaf(x, x, TABLE[16 * line]);
        line = line + 1 == lines ? 0 : line + 1;
    }
    out[THREAD] = fminf(x, 1);
}

// constants.lines: operands at fixed addresses.
template <int Lines>
__device__ void direct_operands(float* out, int rounds) {
    float x = threadIdx.x;
    ROLLED for (int round = 0; round < rounds; round++)
        UNROLLED for (int i = 0; i < 16 * Lines; i++) x = fmaf(x, x, TABLE[i]);
    out[THREAD] = fminf(x, 1);
}
#define DIRECT(lines) KERNEL direct_operands_##lines(float* out, int rounds) { direct_operands<lines>(out, rounds); }
DIRECT(32)
DIRECT(36)
DIRECT(48)
