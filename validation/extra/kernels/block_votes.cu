// Agreement within a block and across a grid: counting barriers, atomic_ref, and a last block that finishes.
#include <cuda/atomic>

// Spreads the smallest label through each region of a 16 by 16 patch until nothing changes.
extern "C" __global__ void vote_label_patches(const unsigned char* __restrict__ mask, int* labels, int* regions,
                                              int width) {
    __shared__ int label[18][18];
    int x = threadIdx.x + 1, y = threadIdx.y + 1, own = threadIdx.y * 16 + threadIdx.x;
    int i = (blockIdx.y * 16 + threadIdx.y) * width + blockIdx.x * 16 + threadIdx.x;
    for (int k = own; k < 18 * 18; k += 256) label[k / 18][k % 18] = 256;
    __syncthreads();
    bool inside = mask[i], changed = inside;
    int mine = inside ? own : 256;
    do {
        if (changed) label[y][x] = mine;
        __syncthreads();
        int least = min(min(label[y - 1][x], label[y + 1][x]), min(label[y][x - 1], label[y][x + 1]));
        changed = inside && least < mine;
        if (changed) mine = least;
    } while (__syncthreads_or(changed));
    labels[i] = mine;
    int roots = __syncthreads_count(mine == own);
    if (own == 0) regions[blockIdx.y * gridDim.x + blockIdx.x] = roots;
}

// The median of each row of 16-bit values, found bit by bit.
extern "C" __global__ void vote_row_median(const unsigned short* __restrict__ x, int* medians) {
    int value = x[blockIdx.x * blockDim.x + threadIdx.x], median = 0;
    for (int bit = 1 << 15; bit; bit >>= 1)
        if (__syncthreads_count(value < (median | bit)) <= blockDim.x / 2) median |= bit;
    if (threadIdx.x == 0) medians[blockIdx.x] = median;
}

// The largest magnitude of a tensor; the last block pushes it onto a history.
extern "C" __global__ void vote_amax_history(const float2* __restrict__ x, unsigned* state, float* history, int n) {
    __shared__ unsigned top;
    __shared__ bool last;
    if (threadIdx.x == 0) top = 0;
    __syncthreads();
    float mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        mine = fmaxf(mine, fmaxf(fabsf(x[i].x), fabsf(x[i].y)));
    cuda::atomic_ref<unsigned, cuda::thread_scope_block>(top)
        .fetch_max(__float_as_uint(mine), cuda::memory_order_relaxed);
    __syncthreads();
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> amax(state[0]), done(state[1]);
    if (threadIdx.x == 0) {
        amax.fetch_max(top, cuda::memory_order_relaxed);
        __threadfence();
        last = done.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
    }
    __syncthreads();
    if (!last) return;
    float entry = threadIdx.x ? history[threadIdx.x - 1] : __uint_as_float(amax.load());
    __syncthreads();
    history[threadIdx.x] = entry;
}
