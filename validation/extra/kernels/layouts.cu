// The same data laid out in better and worse ways.

struct Particle { float position[3], velocity[3], mass, charge; };

extern "C" __global__ void drift_structs(Particle* particles, float dt) {
  Particle& p = particles[blockIdx.x * blockDim.x + threadIdx.x];
  for (int d = 0; d < 3; d++) p.position[d] += dt * p.velocity[d];
}

extern "C" __global__ void drift_arrays(float* __restrict__ positions, const float* __restrict__ velocities, float dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int d = 0; d < 3; d++) positions[d * n + i] += dt * velocities[d * n + i];
}

extern "C" __global__ void rgb_to_grey(const unsigned char* __restrict__ rgb, unsigned char* __restrict__ grey) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

// Each thread works through a contiguous chunk, as code ported from a CPU does.
extern "C" __global__ void chunk_per_thread(const float* in, float* out, int chunk) {
  int start = (blockIdx.x * blockDim.x + threadIdx.x) * chunk;
  float level = 0;
  for (int i = start; i < start + chunk; i++) out[i] = level = 0.9f * level + in[i];
}

extern "C" __global__ void fill_vectors(float4* out, float value, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = make_float4(value, value, value, value);
}
