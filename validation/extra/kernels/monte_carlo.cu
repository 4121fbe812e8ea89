// Random sampling, with the generators inside the kernels.

__device__ __forceinline__ float next_uniform(unsigned long long& state) {
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return ((unsigned)(state >> 41) + 0.5f) / (1 << 23);
}

// Ten rounds of the Philox counter-based generator give two points in the unit square.
extern "C" __global__ void monte_carlo_pi(unsigned* hits, int draws) {
  unsigned inside = 0;
  for (int draw = 0; draw < draws; draw++) {
    uint4 c = make_uint4(draw, blockIdx.x * blockDim.x + threadIdx.x, 0, 0);
#pragma unroll
for (unsigned round = 0; round < 10; round++) c = make_uint4(__umulhi(0xCD9E8D57u, c.z) ^ c.y ^ (round * 0x9E3779B9u), 0xCD9E8D57u * c.z, __umulhi(0xD2511F53u, c.x) ^ c.w ^ (round * 0xBB67AE85u), 0xD2511F53u * c.x);
    float x = c.x * 0x1p-32f, y = c.y * 0x1p-32f, z = c.z * 0x1p-32f, w = c.w * 0x1p-32f;
    inside += (x * x + y * y < 1) + (z * z + w * w < 1);
  }
  atomicAdd(hits, inside);
}

extern "C" __global__ void monte_carlo_paths(const unsigned long long* __restrict__ seeds, float* __restrict__ payoffs, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = seeds[i];
  float price = 100, sum = 0;
  for (int step = 0; step < steps; step++) {
    float radius = __fsqrt_rn(-2 * logf(next_uniform(state)));
    price *= __expf(0.02f * radius * __cosf(6.2831853f * next_uniform(state)));
    sum += price;
  }
  payoffs[i] = fmaxf(sum / steps - 100, 0);
}

// Particles walk until they leave a slab or are absorbed, so the lanes of a warp finish at different times.
extern "C" __global__ void monte_carlo_transport(const unsigned long long* __restrict__ seeds, int* __restrict__ collisions) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
  unsigned long long state = seeds[i];
  for (float x = 0; fabsf(x) < 3 && next_uniform(state) > 0.02f; count++) x += 2 * next_uniform(state) - 1;
  collisions[i] = count;
}
