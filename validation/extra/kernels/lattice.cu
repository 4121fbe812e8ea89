// Lattice models on a periodic square whose side is a power of two.

// One D2Q9 lattice Boltzmann step: pull from the neighbours, then relax towards equilibrium.
template <typename T, bool INTERLEAVED> __device__ __forceinline__ void boltzmann(const T* __restrict__ in, T* __restrict__ out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  auto at = [=](int q, int cell) { return INTERLEAVED ? cell * 9 + q : q * side * side + cell; };
  T f[9], density = 0, ux = 0, uy = 0;
#pragma unroll
for (int q = 0; q < 9; q++) {
    int cx = q % 3 - 1, cy = q / 3 - 1;
    f[q] = in[at(q, ((y - cy) & (side - 1)) * side + ((x - cx) & (side - 1)))];
    density += f[q];
    ux += cx * f[q];
    uy += cy * f[q];
  }
  ux /= density;
  uy /= density;
#pragma unroll
for (int q = 0; q < 9; q++) {
    T weight = q == 4 ? 4.0 / 9 : q % 2 ? 1.0 / 9 : 1.0 / 36, along = 3 * ((q % 3 - 1) * ux + (q / 3 - 1) * uy);
    T equilibrium = weight * density * (1 + along + along * along / 2 - T(1.5) * (ux * ux + uy * uy));
    out[at(q, y * side + x)] = f[q] + T(1.2) * (equilibrium - f[q]);
  }
}

extern "C" __global__ void boltzmann_planes(const float* in, float* out, int side) { boltzmann<float, false>(in, out, side); }

extern "C" __global__ void boltzmann_interleaved(const float* in, float* out, int side) { boltzmann<float, true>(in, out, side); }

extern "C" __global__ void boltzmann_fp64(const double* in, double* out, int side) { boltzmann<double, false>(in, out, side); }

extern "C" __global__ void game_of_life(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, alive = 0;
  for (int j = -1; j <= 1; j++) for (int i = -1; i <= 1; i++) alive += in[((y + j) & (side - 1)) * side + ((x + i) & (side - 1))];
  out[y * side + x] = alive == 3 || (alive == 4 && in[y * side + x]);
}
