// Steps of graph algorithms, on adjacency lists in CSR form.

// Marks the unvisited neighbours of one level; `lanes` threads share a node.
extern "C" __global__ void bfs_step(const int* __restrict__ starts, const int* __restrict__ edges, const int* __restrict__ levels, int* reached, int level, int lanes) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, node = t / lanes;
  if (levels[node] != level) return;
  for (int e = starts[node] + t % lanes; e < starts[node + 1]; e += lanes) if (levels[edges[e]] > level) reached[edges[e]] = 1;
}

extern "C" __global__ void pagerank_pull(const int* __restrict__ starts, const int* __restrict__ edges, const float* __restrict__ shares, float* __restrict__ ranks) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int e = starts[node]; e < starts[node + 1]; e++) sum += shares[edges[e]];
  ranks[node] = 0.15f + 0.85f * sum;
}

extern "C" __global__ void relax_edges(const int* __restrict__ starts, const int* __restrict__ edges, const int* __restrict__ distances, int* next) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  for (int e = starts[node]; e < starts[node + 1]; e++) atomicMin(&next[edges[e]], distances[node] + e % 17);
}

// The root of each node in a union-find forest.
extern "C" __global__ void find_roots(const int* __restrict__ parents, int* __restrict__ roots) {
  int node = blockIdx.x * blockDim.x + threadIdx.x, at = node;
  while (parents[at] != at) at = parents[at];
  roots[node] = at;
}
