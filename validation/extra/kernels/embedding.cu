// Embedding tables: rows picked by token.

extern "C" __global__ void embedding_lookup(const float4* __restrict__ table, const int* __restrict__ tokens, float4* __restrict__ out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = table[(size_t)tokens[blockIdx.x] * blockDim.x + threadIdx.x];
}

extern "C" __global__ void embedding_bag(const float* __restrict__ table, const int* __restrict__ tokens, float* __restrict__ out, int bag) {
  float sum = 0;
  for (int j = 0; j < bag; j++) sum += table[(size_t)tokens[blockIdx.x * bag + j] * blockDim.x + threadIdx.x];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

extern "C" __global__ void embedding_backward(float* table, const int* __restrict__ tokens, const float* __restrict__ gradient) {
  atomicAdd(&table[(size_t)tokens[blockIdx.x] * blockDim.x + threadIdx.x], gradient[blockIdx.x * blockDim.x + threadIdx.x]);
}
