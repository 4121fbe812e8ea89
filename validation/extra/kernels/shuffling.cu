// Fixed permutations of large arrays.

extern "C" __global__ void bit_reversal(const float2* in, float2* out, int log_n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[__brev(i) >> (32 - log_n)] = in[i];
}

__device__ unsigned even_bits(unsigned v) {
    v &= 0x55555555;
    v = (v | v >> 1) & 0x33333333;
    v = (v | v >> 2) & 0x0f0f0f0f;
    v = (v | v >> 4) & 0x00ff00ff;
    return (v | v >> 8) & 0xffff;
}

extern "C" __global__ void morton_order(const float* in, float* out, int w) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[even_bits(i >> 1) * w + even_bits(i)];
}

extern "C" __global__ void reverse_in_place(int* data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 2) return;
    int v = data[i];
    data[i] = data[n - 1 - i];
    data[n - 1 - i] = v;
}
