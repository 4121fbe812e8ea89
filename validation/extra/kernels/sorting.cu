// Steps of sorting algorithms.

__device__ __forceinline__ void order(unsigned* keys, int i, int j, bool rising) {
  unsigned a = keys[i], b = keys[j];
  if ((a > b) == rising) {
    keys[i] = b;
    keys[j] = a;
  }
}

// 1024 keys to a block of 512 threads.
extern "C" __global__ void bitonic_shared(unsigned* keys) {
  __shared__ unsigned tile[1024];
  for (int i = threadIdx.x; i < 1024; i += 512) tile[i] = keys[blockIdx.x * 1024 + i];
  for (int size = 2; size <= 1024; size *= 2) for (int span = size / 2; span; span /= 2) {
    __syncthreads();
    int i = 2 * threadIdx.x - (threadIdx.x & (span - 1));
    order(tile, i, i + span, !(i & size));
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 1024; i += 512) keys[blockIdx.x * 1024 + i] = tile[i];
}

extern "C" __global__ void bitonic_step(unsigned* keys, int size, int span) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * t - (t & (span - 1));
  order(keys, i, i + span, !(i & size));
}

// The scatter of a radix sort on the low byte. A warp takes 1024 keys, and knows where each digit's run starts.
extern "C" __global__ void radix_scatter(const unsigned* __restrict__ keys, const int* __restrict__ starts, unsigned* __restrict__ out) {
  __shared__ int next[4][256];
  int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32, *mine = next[threadIdx.x / 32];
  for (int d = lane; d < 256; d += 32) mine[d] = starts[d * gridDim.x * 4 + warp];
  for (int i = lane; i < 1024; i += 32) {
    __syncwarp();
    unsigned key = keys[warp * 1024 + i], digit = key & 255, peers = __match_any_sync(0xffffffffu, digit);
    int rank = __popc(peers & ((1u << lane) - 1)), start = mine[digit];
    __syncwarp();
    out[start + rank] = key;
    if (rank == 0) mine[digit] = start + __popc(peers);
  }
}

// Each thread finds its diagonal of the merge path, then merges eight keys.
extern "C" __global__ void merge_path(const unsigned* __restrict__ a, const unsigned* __restrict__ b, unsigned* __restrict__ out, int n) {
  int diagonal = (blockIdx.x * blockDim.x + threadIdx.x) * 8, low = max(0, diagonal - n), high = min(diagonal, n);
  while (low < high) {
    int middle = (low + high) / 2;
    if (a[middle] <= b[diagonal - 1 - middle]) low = middle + 1; else high = middle;
  }
  int i = low, j = diagonal - low;
  for (int k = 0; k < 8; k++) out[diagonal + k] = j >= n || (i < n && a[i] <= b[j]) ? a[i++] : b[j++];
}
