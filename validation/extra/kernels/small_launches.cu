// Launches too small to fill the card, where latency is everything.

extern "C" __global__ void small_dense_layer(const float* __restrict__ weights, const float* __restrict__ in,
                                             float* __restrict__ out, int inputs) {
    int o = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int i = 0; i < inputs; i++) sum += weights[o * inputs + i] * in[i];
    out[o] = fmaxf(sum, 0);
}

// One block finds the largest of n values.
extern "C" __global__ void small_maximum(const float* __restrict__ in, float* out, int n) {
    __shared__ float best[1024];
    float mine = -1e30f;
    for (int i = threadIdx.x; i < n; i += blockDim.x) mine = fmaxf(mine, in[i]);
    best[threadIdx.x] = mine;
    for (int span = blockDim.x / 2; span; span /= 2) {
        __syncthreads();
        if (threadIdx.x < span) best[threadIdx.x] = fmaxf(best[threadIdx.x], best[threadIdx.x + span]);
    }
    if (threadIdx.x == 0) *out = best[0];
}

extern "C" __global__ void small_serial_sum(int* data, int n) {
    for (int i = 1; i < n; i++) data[i] += data[i - 1];
}
