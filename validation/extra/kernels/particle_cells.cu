// Particles sorted into a uniform grid of 48 cells a side.

constexpr int SIDE = 48;

extern "C" __global__ void bin_particles(const float4* positions, int* cells, int* counts) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = positions[i];
    int cell = ((int)p.z * SIDE + (int)p.y) * SIDE + (int)p.x;
    cells[i] = cell;
    atomicAdd(&counts[cell], 1);
}

extern "C" __global__ void reorder_particles(const int* order, const float4* positions, const float4* velocities,
                                             float4* new_positions, float4* new_velocities) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, from = order[i];
    new_positions[i] = positions[from];
    new_velocities[i] = velocities[from];
}

extern "C" __global__ void smoothed_density(const float4* __restrict__ positions, const int* __restrict__ starts,
                                            float* density) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 p = positions[i];
    float sum = 0;
    for (int z = max((int)p.z - 1, 0); z <= min((int)p.z + 1, SIDE - 1); z++)
        for (int y = max((int)p.y - 1, 0); y <= min((int)p.y + 1, SIDE - 1); y++)
            for (int x = max((int)p.x - 1, 0); x <= min((int)p.x + 1, SIDE - 1); x++) {
                int cell = (z * SIDE + y) * SIDE + x;
                for (int j = starts[cell]; j < starts[cell + 1]; j++) {
                    float4 q = positions[j];
                    float w = 1 - (p.x - q.x) * (p.x - q.x) - (p.y - q.y) * (p.y - q.y) - (p.z - q.z) * (p.z - q.z);
                    if (w > 0) sum += q.w * w * w * w;
                }
            }
    density[i] = sum;
}
