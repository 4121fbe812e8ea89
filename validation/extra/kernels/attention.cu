// Attention without tensor cores.

// A thread to a query of 32 features, with an online softmax over tiles of 64 keys.
extern "C" __global__ void attention_online(const float* __restrict__ q, const float* __restrict__ k, const float* __restrict__ v, float* __restrict__ out, int length) {
  __shared__ float keys[64 * 32], values[64 * 32];
  int head = blockIdx.y * length * 32, row = head + (blockIdx.x * blockDim.x + threadIdx.x) * 32;
  float query[32], sum[32] = {}, top = -1e30f, weight = 0;
  for (int d = 0; d < 32; d++) query[d] = q[row + d];
  for (int start = 0; start < length; start += 64) {
    __syncthreads();
    for (int i = threadIdx.x; i < 64 * 32; i += blockDim.x) {
      keys[i] = k[head + start * 32 + i];
      values[i] = v[head + start * 32 + i];
    }
    __syncthreads();
    for (int j = 0; j < 64; j++) {
      float score = 0;
      for (int d = 0; d < 32; d++) score += query[d] * keys[j * 32 + d];
      float next = fmaxf(top, score), fade = __expf(top - next), p = __expf(score - next);
      for (int d = 0; d < 32; d++) sum[d] = sum[d] * fade + p * values[j * 32 + d];
      weight = weight * fade + p;
      top = next;
    }
  }
  for (int d = 0; d < 32; d++) out[row + d] = sum[d] / weight;
}

// One query of 128 features against a cache of 256 keys; a block of 128 threads to a head.
extern "C" __global__ void attention_decode(const float4* __restrict__ q, const float4* __restrict__ k, const float* __restrict__ v, float* __restrict__ out) {
  __shared__ float weights[256];
  int lane = threadIdx.x % 32;
  float4 query = q[blockIdx.x * 32 + lane];
  for (int j = threadIdx.x / 32; j < 256; j += 4) {
    float4 key = k[(blockIdx.x * 256 + j) * 32 + lane];
    float score = query.x * key.x + query.y * key.y + query.z * key.z + query.w * key.w;
    for (int d = 16; d; d /= 2) score += __shfl_down_sync(0xffffffffu, score, d);
    if (lane == 0) weights[j] = expf(score);
  }
  __syncthreads();
  float sum = 0, total = 0;
  for (int j = 0; j < 256; j++) {
    sum += weights[j] * v[(blockIdx.x * 256 + j) * 128 + threadIdx.x];
    total += weights[j];
  }
  out[blockIdx.x * 128 + threadIdx.x] = sum / total;
}

// Rotary position embedding, in place: 64 pairs to a head, 16 heads to a position.
extern "C" __global__ void attention_rotary(float2* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float s, c;
  sincosf((i / 1024) * exp2f(-0.2f * (i % 64)), &s, &c);
  x[i] = make_float2(x[i].x * c - x[i].y * s, x[i].x * s + x[i].y * c);
}
