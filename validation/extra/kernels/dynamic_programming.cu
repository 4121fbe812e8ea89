// Tables filled by dynamic programming.

// Edit distance of two strings of 128 letters to a block, one anti-diagonal at a time.
extern "C" __global__ void edit_distance(const unsigned char* __restrict__ a, const unsigned char* __restrict__ b, int* __restrict__ out) {
  __shared__ int diagonals[3][129];
  __shared__ unsigned char other[128];
  int i = threadIdx.x + 1, letter = a[blockIdx.x * 128 + threadIdx.x];
  other[threadIdx.x] = b[blockIdx.x * 128 + threadIdx.x];
  for (int d = 0; d <= 256; d++) {
    int *now = diagonals[d % 3], *last = diagonals[(d + 2) % 3], *older = diagonals[(d + 1) % 3], j = d - i;
    if (threadIdx.x == 0) now[0] = d;
    if (j == 0) now[i] = i;
    if (j > 0 && j <= 128) now[i] = min(min(last[i], last[i - 1]) + 1, older[i - 1] + (letter != other[j - 1]));
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = diagonals[256 % 3][128];
}

extern "C" __global__ void floyd_warshall_step(int* distances, int n, int k) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, through = distances[y * n + k] + distances[k * n + x];
  if (through < distances[y * n + x]) distances[y * n + x] = through;
}

// One knapsack problem to a block, with two rows of the table in dynamic shared memory.
extern "C" __global__ void knapsack(const int* __restrict__ weights, const int* __restrict__ values, int* __restrict__ out, int items, int capacity) {
  extern __shared__ int rows[];
  for (int c = threadIdx.x; c < capacity; c += blockDim.x) rows[c] = 0;
  for (int item = 0; item < items; item++) {
    __syncthreads();
    int weight = weights[blockIdx.x * items + item], value = values[blockIdx.x * items + item];
    int *last = rows + item % 2 * capacity, *now = rows + (item + 1) % 2 * capacity;
    for (int c = threadIdx.x; c < capacity; c += blockDim.x) now[c] = c < weight ? last[c] : max(last[c], last[c - weight] + value);
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = rows[items % 2 * capacity + capacity - 1];
}
