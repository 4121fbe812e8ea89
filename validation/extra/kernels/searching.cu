// Searches in sorted arrays, text and trees.

extern "C" __global__ void binary_search(const unsigned* __restrict__ keys, const unsigned* __restrict__ queries, int* __restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < queries[i]) low = middle + 1; else high = middle;
  }
  out[i] = low;
}

extern "C" __global__ void text_search(const char* __restrict__ text, const char* __restrict__ pattern, int* matches, int length) {
  int start = blockIdx.x * blockDim.x + threadIdx.x, j = 0;
  while (j < length && text[start + j] == pattern[j]) j++;
  if (j == length) atomicAdd(matches, 1);
}

// Each sample descends complete decision trees of 1023 tests, stored level by level.
extern "C" __global__ void decision_forest(const float* __restrict__ samples, const int* __restrict__ features, const float* __restrict__ thresholds, int* __restrict__ votes, int trees) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 1;
    while (node < 1024) node = 2 * node + (samples[i * 32 + features[tree * 1024 + node]] > thresholds[tree * 1024 + node]);
    sum += node & 1;
  }
  votes[i] = sum;
}
