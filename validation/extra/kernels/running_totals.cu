// Reductions and prefix sums in older and coarser styles.

extern "C" __global__ void dot_volatile_tail(const float* a, const float* b, float* partial, int n) {
    __shared__ float s[256];
    int t = threadIdx.x;
    float sum = 0;
    for (int i = blockIdx.x * 512 + t; i < n; i += gridDim.x * 512) sum += a[i] * b[i] + a[i + 256] * b[i + 256];
    s[t] = sum;
    __syncthreads();
    if (t < 128) s[t] = sum += s[t + 128];
    __syncthreads();
    if (t < 64) s[t] = sum += s[t + 64];
    __syncthreads();
    if (t >= 32) return;
    volatile float* v = s;
    for (int d = 32; d; d /= 2) {
        sum += v[t + d];
        __syncwarp();
        v[t] = sum;
        __syncwarp();
    }
    if (t == 0) partial[blockIdx.x] = sum;
}

// Each thread scans 15 neighbours of a shared tile.
extern "C" __global__ void scan_coarsened(const int* in, int* out) {
    constexpr int ITEMS = 15, THREADS = 128;
    __shared__ int tile[ITEMS * THREADS], totals[THREADS];
    int t = threadIdx.x, base = blockIdx.x * ITEMS * THREADS, sum = 0;
    for (int k = 0; k < ITEMS; k++) tile[k * THREADS + t] = in[base + k * THREADS + t];
    __syncthreads();
    for (int k = 0; k < ITEMS; k++) tile[t * ITEMS + k] = sum += tile[t * ITEMS + k];
    totals[t] = sum;
    for (int d = 1; d < THREADS; d *= 2) {
        __syncthreads();
        if (t >= d) sum += totals[t - d];
        __syncthreads();
        totals[t] = sum;
    }
    __syncthreads();
    for (int i = t; i < ITEMS * THREADS; i += THREADS)
        out[base + i] = tile[i] + (i < ITEMS ? 0 : totals[i / ITEMS - 1]);
}

// The first pass of an integral image: a warp walks along each row.
extern "C" __global__ void integral_rows(const unsigned char* image, unsigned* sums, int w) {
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned carry = 0;
    for (int x = threadIdx.x; x < w; x += 32) {
        unsigned v = image[row * w + x];
        for (int d = 1; d < 32; d *= 2) {
            unsigned other = __shfl_up_sync(~0u, v, d);
            if (threadIdx.x >= d) v += other;
        }
        sums[row * w + x] = carry + v;
        carry += __shfl_sync(~0u, v, 31);
    }
}
