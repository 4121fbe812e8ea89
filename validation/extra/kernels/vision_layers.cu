// The layers around a convolutional network's matrix products.
#include <cuda_fp16.h>

extern "C" __global__ void im2col(const float* __restrict__ image, float* columns, int side, int size, int stride,
                                  int out_side, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    int x = i % out_side, y = i / out_side % out_side, channel = i / out_side / out_side;
    columns += (channel * size * size * out_side + y) * out_side + x;
    for (int r = 0; r < size; r++)
        for (int c = 0; c < size; c++, columns += out_side * out_side) {
            int v = y * stride - size / 2 + r, u = x * stride - size / 2 + c;
            *columns = u >= 0 && v >= 0 && u < side && v < side ? image[(channel * side + v) * side + u] : 0;
        }
}

// Five by five, channels last, with ReLU6.
extern "C" __global__ void depthwise_half2(const __half2* __restrict__ in, const __half2* __restrict__ weights,
                                           __half2* out, int side) {
    int pairs = blockDim.x, c = threadIdx.x, x = blockIdx.x * blockDim.y + threadIdx.y, y = blockIdx.y;
    int image = blockIdx.z * side * side * pairs;
    __half2 zero = __float2half2_rn(0), sum = zero;
#pragma unroll
    for (int k = 0; k < 25; k++) {
        unsigned v = y + k / 5 - 2, u = x + k % 5 - 2;
        if (u < side && v < side) sum = __hfma2(in[image + (v * side + u) * pairs + c], weights[k * pairs + c], sum);
    }
    out[image + (y * side + x) * pairs + c] = __hmin2(__hmax2(sum, zero), __float2half2_rn(6));
}

// The input transform of Winograd's F(2x2, 3x3).
extern "C" __global__ void winograd_input(const float* __restrict__ in, float* out, int tiles, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, side = 2 * tiles + 2;
    in += (i / (tiles * tiles) * side + i / tiles % tiles * 2) * side + i % tiles * 2;
    float t[4][4];
    for (int c = 0; c < 4; c++) {
        float d0 = in[c], d1 = in[side + c], d2 = in[2 * side + c], d3 = in[3 * side + c];
        t[0][c] = d0 - d2, t[1][c] = d1 + d2, t[2][c] = d2 - d1, t[3][c] = d1 - d3;
    }
    for (int r = 0; r < 4; r++, out += 4 * n) {
        out[i] = t[r][0] - t[r][2];
        out[i + n] = t[r][1] + t[r][2];
        out[i + 2 * n] = t[r][2] - t[r][1];
        out[i + 3 * n] = t[r][1] - t[r][3];
    }
}

extern "C" __global__ void global_average_pool(const float* __restrict__ in, float* out, int pixels) {
    int plane = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int p = 0; p < pixels; p++) sum += in[plane * pixels + p];
    out[plane] = sum / pixels;
}
