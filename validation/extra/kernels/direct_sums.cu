// Every point sums over every source.

struct Atoms {
    float4 at[1024];
    constexpr Atoms() : at{} {
        for (int i = 0; i < 1024; i++)
            at[i] = {i * 37 % 101 * 0.5f, i * 59 % 103 * 0.5f, 1 + i % 17 * 0.5f, i % 3 - 0.7f};
    }
};
__constant__ Atoms ATOMS;

extern "C" __global__ void coulomb_slice(float* potential, int w, int atoms, float spacing) {
    int x = blockIdx.x * blockDim.x * 4 + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum[4] = {};
    for (int i = 0; i < atoms; i++) {
        float4 atom = ATOMS.at[i];
        float dy = y * spacing - atom.y, rest = dy * dy + atom.z * atom.z;
        for (int k = 0; k < 4; k++) {
            float dx = (x + k * blockDim.x) * spacing - atom.x;
            sum[k] += atom.w * rsqrtf(dx * dx + rest);
        }
    }
    for (int k = 0; k < 4; k++) potential[y * w + x + k * blockDim.x] += sum[k];
}

extern "C" __global__ void mri_fourier_sum(const float* x, const float* y, const float* z, float2* q, int samples) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float px = x[i], py = y[i], pz = z[i], re = 0, im = 0;
    for (int k = 0; k < samples; k++) {
        float4 s = ATOMS.at[k];
        float phase = 6.2831853f * (s.x * px + s.y * py + s.z * pz);
        re += s.w * __cosf(phase);
        im += s.w * __sinf(phase);
    }
    q[i] = {re, im};
}

// The histogram of squared distances between all pairs of points in the unit cube.
extern "C" __global__ void pair_histogram(const float3* points, unsigned* histogram) {
    __shared__ float3 others[256];
    __shared__ unsigned bins[256];
    if (blockIdx.y < blockIdx.x) return;
    int t = threadIdx.x;
    float3 p = points[blockIdx.x * 256 + t];
    others[t] = points[blockIdx.y * 256 + t];
    bins[t] = 0;
    __syncthreads();
    for (int j = blockIdx.x == blockIdx.y ? t + 1 : 0; j < 256; j++) {
        float dx = p.x - others[j].x, dy = p.y - others[j].y, dz = p.z - others[j].z;
        atomicAdd(&bins[(int)((dx * dx + dy * dy + dz * dz) * 85)], 1);
    }
    __syncthreads();
    if (bins[t]) atomicAdd(&histogram[t], bins[t]);
}
