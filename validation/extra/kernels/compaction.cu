// Keeping some elements of an array.

// Each block packs the elements that it keeps at the start of its own segment.
extern "C" __global__ void compact_blocks(const float* __restrict__ in, float* __restrict__ out, int* __restrict__ counts, float threshold) {
  __shared__ int kept[32];
  float v = in[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, votes = __ballot_sync(0xffffffffu, v > threshold);
  if (lane == 0) kept[warp] = __popc(votes);
  int total = __syncthreads_count(v > threshold), at = __popc(votes & ((1u << lane) - 1));
  for (int w = 0; w < warp; w++) at += kept[w];
  if (v > threshold) out[blockIdx.x * blockDim.x + at] = v;
  if (threadIdx.x == 0) counts[blockIdx.x] = total;
}

// Run-length decoding: each thread writes a run of its own length.
extern "C" __global__ void expand_runs(const int* __restrict__ starts, const int* __restrict__ values, int* __restrict__ out) {
  int run = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = starts[run]; i < starts[run + 1]; i++) out[i] = values[run];
}

extern "C" __global__ void scatter_permutation(const int* __restrict__ places, const float* __restrict__ in, float* __restrict__ out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[places[i]] = in[i];
}
