// k-means and nearest neighbours, on points of 16 features stored feature by feature.

__device__ __forceinline__ float squared_distance(const float (&point)[16], const float* centre) {
  float sum = 0;
  for (int d = 0; d < 16; d++) sum += (point[d] - centre[d]) * (point[d] - centre[d]);
  return sum;
}

extern "C" __global__ void kmeans_assign(const float* __restrict__ points, const float* __restrict__ centres, int* __restrict__ labels, int n, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, label = 0;
  float point[16], best = 1e30f;
  for (int d = 0; d < 16; d++) point[d] = points[d * n + i];
  for (int c = 0; c < k; c++) {
    float distance = squared_distance(point, centres + c * 16);
    if (distance < best) best = distance, label = c;
  }
  labels[i] = label;
}

// Sums the points of 32 clusters in shared memory first.
extern "C" __global__ void kmeans_update(const float* __restrict__ points, const int* __restrict__ labels, float* sums, int n) {
  __shared__ float partial[16 * 32];
  for (int i = threadIdx.x; i < 512; i += blockDim.x) partial[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) for (int d = 0; d < 16; d++) atomicAdd(&partial[d * 32 + labels[i]], points[d * n + i]);
  __syncthreads();
  for (int i = threadIdx.x; i < 512; i += blockDim.x) atomicAdd(&sums[i], partial[i]);
}

// Keeps the `keep` smallest distances by insertion into a list in local memory.
extern "C" __global__ void nearest_neighbours(const float* __restrict__ points, const float* __restrict__ others, float* __restrict__ out, int n, int count, int keep) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float point[16], best[32];
  for (int d = 0; d < 16; d++) point[d] = points[d * n + i];
  for (int j = 0; j < keep; j++) best[j] = 1e30f;
  for (int c = 0; c < count; c++) {
    float distance = squared_distance(point, others + c * 16);
    int j = keep - 1;
    if (distance >= best[j]) continue;
    for (; j > 0 && best[j - 1] > distance; j--) best[j] = best[j - 1];
    best[j] = distance;
  }
  out[i] = best[keep - 1];
}
