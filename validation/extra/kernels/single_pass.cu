// Blocks that pass results to one another within one launch.

__device__ __forceinline__ unsigned warp_scan(unsigned v) {
    for (int d = 1; d < 32; d *= 2) {
        unsigned lower = __shfl_up_sync(0xffffffffu, v, d);
        if (threadIdx.x % 32 >= d) v += lower;
    }
    return v;
}

constexpr unsigned OWN_SUM = 1u << 30, FULL_SUM = 2u << 30, VALUE = OWN_SUM - 1;

// The sum of all earlier tiles; one warp reads 32 of their states at a time.
__device__ __forceinline__ unsigned look_back(volatile unsigned* states, int tile, unsigned own) {
    if (threadIdx.x == 0) states[tile] = OWN_SUM | own;
    unsigned before = 0, complete = 0;
    for (int other = tile - 1 - (int)threadIdx.x; !complete; other -= 32) {
        unsigned state;
        do state = other < 0 ? unsigned{FULL_SUM} : states[other];
        while (__any_sync(0xffffffffu, state == 0));
        complete = __ballot_sync(0xffffffffu, state & FULL_SUM);
        bool counts = !(complete & ((1u << threadIdx.x) - 1));
        before += __shfl_sync(0xffffffffu, warp_scan(counts ? state & VALUE : 0), 31);
    }
    if (threadIdx.x == 0) states[tile] = FULL_SUM | (before + own);
    return before;
}

// A prefix sum with decoupled look-back; blocks of 256 threads take tiles in the order in which they start.
extern "C" __global__ void look_back_scan(uint4* data, unsigned* states, int* next) {
    __shared__ unsigned tile, sums[8];
    if (threadIdx.x == 0) tile = atomicAdd(next, 1);
    __syncthreads();
    uint4 v = data[tile * 256 + threadIdx.x];
    unsigned upto = warp_scan(v.x + v.y + v.z + v.w);
    if (threadIdx.x % 32 == 31) sums[threadIdx.x / 32] = upto;
    __syncthreads();
    if (threadIdx.x < 32) {
        unsigned own = threadIdx.x < 8 ? sums[threadIdx.x] : 0, scanned = warp_scan(own);
        unsigned before = look_back(states, tile, __shfl_sync(0xffffffffu, scanned, 31));
        if (threadIdx.x < 8) sums[threadIdx.x] = before + scanned - own;
    }
    __syncthreads();
    upto += sums[threadIdx.x / 32];
    data[tile * 256 + threadIdx.x] = make_uint4(upto - v.w - v.z - v.y, upto - v.w - v.z, upto - v.w, upto);
}

// Blocks of one warp; the last to finish adds up the partial sums.
extern "C" __global__ void last_block_sum(const unsigned* __restrict__ in, volatile unsigned* partial, unsigned* done,
                                          unsigned* out, int n) {
    unsigned sum = 0, ticket = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * 32) sum += in[i];
    sum = warp_scan(sum);
    if (threadIdx.x == 31) {
        partial[blockIdx.x] = sum;
        __threadfence();
        ticket = atomicAdd(done, 1);
    }
    if (__shfl_sync(0xffffffffu, ticket, 31) != gridDim.x - 1) return;
    sum = 0;
    for (int i = threadIdx.x; i < gridDim.x; i += 32) sum += partial[i];
    sum = warp_scan(sum);
    if (threadIdx.x == 31) *out = sum;
}
