// Transposes an n x n matrix through shared memory, with blocks of 32 x 8 threads.
// A column of the tile lies in a single bank. -D PAD=1 spreads it over all 32.
#ifndef PAD
#define PAD 0
#endif

__global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[32][32 + PAD];
    int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
    for (int row = 0; row < 32; row += 8)
        tile[threadIdx.y + row][x] = in[(top + threadIdx.y + row) * n + left + x];
    __syncthreads();
    for (int row = 0; row < 32; row += 8)
        out[(left + threadIdx.y + row) * n + top + x] = tile[x][threadIdx.y + row];
}
