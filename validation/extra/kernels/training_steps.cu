// The element-wise work of a training step.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void adamw_step(float* weights, const __half* __restrict__ gradients, float* mean,
                                      float* variance, float rate, int step, int n) {
    float first = 1 - powf(0.9f, step), second = 1 - powf(0.999f, step);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float g = __half2float(gradients[i]);
        float m = mean[i] = 0.9f * mean[i] + 0.1f * g, v = variance[i] = 0.999f * variance[i] + 0.001f * g * g;
        weights[i] -= rate * (m / first / (sqrtf(v / second) + 1e-8f) + 0.01f * weights[i]);
    }
}

extern "C" __global__ void gelu_backward(const float4* __restrict__ x, float4* gradient) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    auto slope = [](float v) { return 0.5f * (1 + erff(v * 0.70710678f)) + v * 0.39894228f * expf(-0.5f * v * v); };
    float4 v = x[i], g = gradient[i];
    gradient[i] = {g.x * slope(v.x), g.y * slope(v.y), g.z * slope(v.z), g.w * slope(v.w)};
}

extern "C" __global__ void momentum_packed(uint4* weights, uint4* velocity, const uint4* __restrict__ gradients) {
    union Pack { uint4 bits; __nv_bfloat162 pair[4]; };
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Pack w{weights[i]}, v{velocity[i]}, g{gradients[i]};
    for (int k = 0; k < 4; k++) {
        v.pair[k] = __hfma2(v.pair[k], __float2bfloat162_rn(0.9f), g.pair[k]);
        w.pair[k] = __hfma2(v.pair[k], __float2bfloat162_rn(-0.05f), w.pair[k]);
    }
    weights[i] = w.bits;
    velocity[i] = v.bits;
}

// Welford's mean and variance of one channel of an NCHW tensor.
extern "C" __global__ void channel_moments(const float* __restrict__ x, float2* moments, int images, int pixels) {
    __shared__ float3 parts[512];
    float n = 0, mean = 0, m2 = 0;
    for (int image = 0; image < images; image++)
        for (int p = threadIdx.x; p < pixels; p += 512) {
            float v = x[(image * gridDim.x + blockIdx.x) * pixels + p], d = v - mean;
            mean += d / ++n;
            m2 += d * (v - mean);
        }
    for (int half = 256; half; half /= 2) {
        if (threadIdx.x < 2 * half) parts[threadIdx.x] = {n, mean, m2};
        __syncthreads();
        if (threadIdx.x < half) {
            float3 other = parts[threadIdx.x + half];
            float d = other.y - mean, share = other.x / (n + other.x);
            m2 += other.z + d * d * n * share;
            mean += d * share;
            n += other.x;
        }
    }
    if (threadIdx.x == 0) moments[blockIdx.x] = {mean, rsqrtf(m2 / n + 1e-5f)};
}
