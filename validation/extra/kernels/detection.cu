// Choosing among a network's outputs: suppression of boxes, region pooling and top-k.

// Boxes are a corner and a size; bit j of a word says that box j overlaps this one by more than a third.
extern "C" __global__ void nms_masks(const float4* __restrict__ boxes, unsigned long long* masks) {
    if (blockIdx.y > blockIdx.x) return;
    __shared__ float4 others[64];
    others[threadIdx.x] = boxes[blockIdx.x * 64 + threadIdx.x];
    __syncthreads();
    int i = blockIdx.y * 64 + threadIdx.x;
    float4 a = boxes[i];
    unsigned long long mask = 0;
    for (int j = blockIdx.x == blockIdx.y ? threadIdx.x + 1 : 0; j < 64; j++) {
        float4 b = others[j];
        float w = fmaxf(fminf(a.x + a.z, b.x + b.z) - fmaxf(a.x, b.x), 0);
        float h = fmaxf(fminf(a.y + a.w, b.y + b.w) - fmaxf(a.y, b.y), 0);
        if (3 * w * h > a.z * a.w + b.z * b.w - w * h) mask |= 1ull << j;
    }
    masks[i * gridDim.x + blockIdx.x] = mask;
}

// Seven by seven bins of four bilinear samples, from planes of 64 by 64.
extern "C" __global__ void roi_align(const float* __restrict__ planes, const float4* __restrict__ boxes, float* out,
                                     int channels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 box = boxes[i / 49 / channels];
    const float* plane = planes + i / 49 % channels * 4096;
    float sum = 0;
    for (int s = 0; s < 4; s++) {
        float x = box.x + (i % 7 + 0.25f + 0.5f * (s % 2)) * box.z * (1.f / 7);
        float y = box.y + (i / 7 % 7 + 0.25f + 0.5f * (s / 2)) * box.w * (1.f / 7);
        float u = x - floorf(x), v = y - floorf(y);
        const float* p = plane + int(y) * 64 + int(x);
        sum += (1 - v) * ((1 - u) * p[0] + u * p[1]) + v * ((1 - u) * p[64] + u * p[65]);
    }
    out[i] = sum * 0.25f;
}

// A warp to a row: each lane keeps its five best in order, then the lanes pop the best of all.
extern "C" __global__ void top_five_classes(const float* __restrict__ logits, int* classes, int cols) {
    int row = blockIdx.x * blockDim.y + threadIdx.y, index[5] = {};
    float best[5] = {-1e30f, -1e30f, -1e30f, -1e30f, -1e30f};
    for (int c = threadIdx.x; c < cols; c += 32) {
        float v = logits[row * cols + c];
        if (v <= best[4]) continue;
        best[4] = v, index[4] = c;
        for (int k = 4; k > 0; k--)
            if (best[k] > best[k - 1])
                best[k] = best[k - 1], index[k] = index[k - 1], best[k - 1] = v, index[k - 1] = c;
    }
    for (int rank = 0; rank < 5; rank++) {
        float v = best[0];
        int at = index[0];
        for (int d = 16; d; d /= 2) {
            float w = __shfl_xor_sync(~0u, v, d);
            int other = __shfl_xor_sync(~0u, at, d);
            if (w > v || (w == v && other < at)) v = w, at = other;
        }
        if (at != index[0]) continue;
        classes[row * 5 + rank] = at;
        for (int k = 0; k < 4; k++) best[k] = best[k + 1], index[k] = index[k + 1];
    }
}
