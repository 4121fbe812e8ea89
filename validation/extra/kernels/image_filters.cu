// Neighbourhood filters on grey images.

__device__ int clamped(int v, int size) { return min(max(v, 0), size - 1); }

extern "C" __global__ void sobel_bytes(const unsigned char* in, unsigned char* out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    const unsigned char* p = in + y * w + x;
    int gx = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
    int gy = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[1 - w];
    out[y * w + x] = min(abs(gx) + abs(gy), 255);
}

// A 5 by 5 median from a shared tile, by selection sort as far as the middle.
extern "C" __global__ void median_filter(const unsigned char* in, unsigned char* out, int w, int h) {
    __shared__ unsigned char tile[20][20];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256)
        tile[i / 20][i % 20] =
            in[clamped(blockIdx.y * 16 + i / 20 - 2, h) * w + clamped(blockIdx.x * 16 + i % 20 - 2, w)];
    __syncthreads();
    int v[25];
#pragma unroll
    for (int i = 0; i < 25; i++) v[i] = tile[threadIdx.y + i / 5][threadIdx.x + i % 5];
#pragma unroll
    for (int i = 0; i < 13; i++)
#pragma unroll
        for (int j = i + 1; j < 25; j++) {
            int low = min(v[i], v[j]);
            v[j] = max(v[i], v[j]);
            v[i] = low;
        }
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * w + x] = v[12];
}

extern "C" __global__ void bilateral_filter(const float* in, float* out, int w, int h, int radius, float space,
                                            float range) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float centre = in[y * w + x], sum = 0, weights = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            float v = in[clamped(y + dy, h) * w + clamped(x + dx, w)];
            float weight = __expf(-(dx * dx + dy * dy) * space - (v - centre) * (v - centre) * range);
            sum += weight * v;
            weights += weight;
        }
    out[y * w + x] = sum / weights;
}

// One thread slides a window down each column.
extern "C" __global__ void box_running_sum(const float* in, float* out, int w, int h, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0, scale = 1.0f / (2 * radius + 1);
    for (int y = -radius; y <= radius; y++) sum += in[clamped(y, h) * w + x];
    for (int y = 0; y < h; y++) {
        out[y * w + x] = sum * scale;
        sum += in[clamped(y + radius + 1, h) * w + x] - in[clamped(y - radius, h) * w + x];
    }
}
