// Sparse products in formats other than one row after another.

extern "C" __global__ void ell_product(const int* columns, const double* values, const double* __restrict__ x,
                                       double* y, int rows, int width) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    double sum = 0;
    for (int k = 0; k < width; k++) {
        int column = columns[k * rows + row];
        if (column >= 0) sum += values[k * rows + row] * x[column];
    }
    y[row] = sum;
}

// Entries are sorted by row: a warp sums each run and adds it once.
extern "C" __global__ void coo_segmented(const int* rows, const int* columns, const float* values, const float* x,
                                         float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, row = rows[i];
    float v = values[i] * x[columns[i]];
    for (int d = 1; d < 32; d *= 2) {
        float other = __shfl_up_sync(~0u, v, d);
        if (__shfl_up_sync(~0u, row, d) == row && lane >= d) v += other;
    }
    if (__shfl_down_sync(~0u, row, 1) != row || lane == 31) atomicAdd(&y[row], v);
}

extern "C" __global__ void block_sparse_product(const int* __restrict__ starts, const int* __restrict__ columns,
                                                const float4* __restrict__ blocks, const float4* __restrict__ x,
                                                float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = starts[i / 4]; k < starts[i / 4 + 1]; k++) {
        float4 a = blocks[4 * k + i % 4], v = x[columns[k]];
        sum += a.x * v.x + a.y * v.y + a.z * v.z + a.w * v.w;
    }
    y[i] = sum;
}

extern "C" __global__ void sparse_times_dense(const int* __restrict__ starts, const int* __restrict__ columns,
                                              const float* __restrict__ values, const float* __restrict__ b, float* c) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, j = threadIdx.x;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * b[columns[k] * blockDim.x + j];
    c[row * blockDim.x + j] = sum;
}
