#ifndef PAD
#define PAD 0
#endif

// One block of 32 x 8 threads transposes a tile. Without PAD, its reads of a column conflict.
__global__ void transpose(const float* in, float* out, int n) {
    static_assert(PAD < 9, "too much padding");
    __shared__ float tile[32][32 + PAD];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int row = threadIdx.y; row < 32; row += 8) tile[row][x] = in[(top + row) * n + left + x];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8) out[(left + row) * n + top + x] = tile[x][row];
}

__global__ void twice(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) printf("twice\n");
    if (i < n) y[i] = 2 * x[i];
}

// The block size decides the order of the additions, and the number of parts.
__global__ void sum(const float* x, float* parts, float* total) {
    extern __shared__ float own[];
    own[threadIdx.x] = x[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    if (threadIdx.x) return;
    float part = 0;
    for (int i = 0; i < blockDim.x; i++) part += own[i];
    atomicAdd(total, parts[blockIdx.x] = part);
}

// Keeps 24 values in registers, or spills them.
__global__ void hungry(float* x, int rounds) {
    float v[24];
    x += 24 * (blockIdx.x * blockDim.x + threadIdx.x);
    for (int i = 0; i < 24; i++) v[i] = x[i];
#pragma unroll 1
    while (rounds--)
        for (int i = 0; i < 24; i++) v[i] += 0.01f * v[(i + 1) % 24];
    for (int i = 0; i < 24; i++) x[i] = v[i];
}
