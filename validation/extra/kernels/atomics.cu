// Contended updates whose results do not depend on their order.

// A saturating add, which has no atomic instruction of its own.
extern "C" __global__ void compare_and_swap(const int* __restrict__ slots, unsigned* totals) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned *total = totals + slots[i], seen = *total, expected;
    do {
        expected = seen;
        seen = atomicCAS(total, expected, min(expected + 1 + i % 7, 1u << 30));
    } while (seen != expected);
}

// Cloud-in-cell deposition on a grid of 256 by 256 cells.
extern "C" __global__ void atomic_deposit(const float2* __restrict__ particles, float* grid) {
    float2 p = particles[blockIdx.x * blockDim.x + threadIdx.x];
    int x = p.x, y = p.y;
    float u = p.x - x, v = p.y - y;
    for (int k = 0; k < 4; k++)
        atomicAdd(&grid[(y + k / 2) * 256 + x + k % 2], (k % 2 ? u : 1 - u) * (k / 2 ? v : 1 - v));
}

extern "C" __global__ void atomic_group_by(const int* __restrict__ groups, const unsigned* __restrict__ values,
                                           unsigned long long* sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&sums[groups[i]], values[i]);
}
