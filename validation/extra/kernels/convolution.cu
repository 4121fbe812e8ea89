// Convolutions and pooling. Inputs are padded, so that no tap falls outside.

extern "C" __global__ void conv_direct(const float* __restrict__ in, const float* __restrict__ weights, float* __restrict__ out, int width, int taps) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, pitch = width + taps - 1;
  float sum = 0;
  for (int j = 0; j < taps; j++) for (int i = 0; i < taps; i++) sum += in[(y + j) * pitch + x + i] * weights[j * taps + i];
  out[y * width + x] = sum;
}

// 7 by 7 taps, from a tile in shared memory; blocks of 32 by 8.
extern "C" __global__ void conv_tiled(const float* __restrict__ in, const float* __restrict__ weights, float* __restrict__ out, int width) {
  __shared__ float tile[14][38], w[49];
  int t = threadIdx.y * 32 + threadIdx.x;
  if (t < 49) w[t] = weights[t];
  for (int i = t; i < 14 * 38; i += 256) tile[i / 38][i % 38] = in[(blockIdx.y * 8 + i / 38) * (width + 6) + blockIdx.x * 32 + i % 38];
  __syncthreads();
  float sum = 0;
#pragma unroll
for (int k = 0; k < 49; k++) sum += tile[threadIdx.y + k / 7][threadIdx.x + k % 7] * w[k];
  out[(blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

// A 3 by 3 network layer: each thread makes one pixel of eight output channels.
extern "C" __global__ void conv_channels(const float* __restrict__ in, const float* __restrict__ weights, float* __restrict__ out, int side, int channels) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, first = blockIdx.z * 8;
  float sum[8] = {};
  for (int c = 0; c < channels; c++) {
#pragma unroll
for (int k = 0; k < 9; k++) {
      float v = in[(c * (side + 2) + y + k / 3) * (side + 2) + x + k % 3];
#pragma unroll
for (int o = 0; o < 8; o++) sum[o] += v * weights[((first + o) * channels + c) * 9 + k];
    }
  }
  for (int o = 0; o < 8; o++) out[((first + o) * side + y) * side + x] = fmaxf(sum[o], 0);
}

extern "C" __global__ void max_pool(const float* __restrict__ in, float* __restrict__ out, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float* p = in + 4 * y * width + 2 * x;
  out[y * width + x] = fmaxf(fmaxf(p[0], p[1]), fmaxf(p[2 * width], p[2 * width + 1]));
}
