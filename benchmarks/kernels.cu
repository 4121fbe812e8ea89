// Four kinds of work for the executor: streaming, neighbours, dense arithmetic and divergence.

__global__ void saxpy(float* y, const float* x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n * n) y[i] += 2.0f * x[i];
}

__global__ void stencil(float* out, const float* in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x + n;
    if (i < n * n - n) out[i] = 0.25f * (in[i - n] + in[i - 1] + in[i + 1] + in[i + n]);
}

// c = transpose(a) * a. A block of 256 threads makes 128 by 128 of it, and each thread 8 by 8.
__global__ void sgemm(float* c, const float* a, int n) {
    __shared__ float left[8][128], right[8][128];
    int top = blockIdx.x / (n / 128) * 128, first = blockIdx.x % (n / 128) * 128;
    int row = threadIdx.x / 8 % 16 * 8, column = (threadIdx.x / 128 * 8 + threadIdx.x % 8) * 4;
    float sums[8][8] = {};
    for (int depth = 0; depth < n; depth += 8) {
        const float* source = a + (depth + threadIdx.x / 32) * n + threadIdx.x % 32 * 4;
        ((float4*)left)[threadIdx.x] = *(const float4*)(source + top);
        ((float4*)right)[threadIdx.x] = *(const float4*)(source + first);
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sums[i][j] += left[k][row + i] * right[k][column + j / 4 * 64 + j % 4];
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(top + row + i) * n + first + column + j / 4 * 64 + j % 4] = sums[i][j];
}

// The steps that z * z + c takes to escape, for c along the real axis.
__global__ void escape(float* steps, const float* in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
    for (float z = 0, c = in[i]; count < 64 && z <= 2; count++) z = fmaf(z, z, c);
    steps[i] = count;
}
