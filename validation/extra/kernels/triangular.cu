// Work that differs from block to block.

// A lower triangular matrix times a vector, a warp to a row.
extern "C" __global__ void triangular_product(const float* __restrict__ a, const float* __restrict__ x,
                                              float* __restrict__ y, int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    float sum = 0;
    for (int i = threadIdx.x % 32; i <= row; i += 32) sum += a[row * n + i] * x[i];
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(0xffffffffu, sum, d);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

// The lower half of A'A: blocks above the diagonal leave at once.
extern "C" __global__ void triangular_gram(const float* __restrict__ a, float* __restrict__ out, int n, int depth) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > y) return;
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[k * n + x] * a[k * n + y];
    out[y * n + x] = sum;
}

extern "C" __global__ void triangular_inversions(const int* __restrict__ keys, int* __restrict__ counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    for (int j = 0; j < i; j++) count += keys[j] > keys[i];
    counts[i] = count;
}
