// Each kernel isolates one mechanism of the timing model that `warpsim calibrate` has no figure for.

#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

// When are a finished warp's slots given to a new block? Only some of a block's warps run for long.
__device__ __forceinline__ float spin(float x, int n) {
#pragma unroll 16
    for (int i = 0; i < n; i++) x = fmaf(x, 0.5f, 1.f);
    return x;
}
#define IS_STRAGGLER(rotates) (threadIdx.x / 32 == (rotates ? (blockIdx.x / 132 + blockIdx.x) % (blockDim.x / 32) : 0))

KERNEL slots(float* out, int n, int rotates) {
    if (IS_STRAGGLER(rotates)) out[THREAD] = spin(threadIdx.x, n);
}

KERNEL slots_half(float* out, int n, int) {
    if (threadIdx.x < blockDim.x / 2) out[THREAD] = spin(threadIdx.x, n);
}

// Which stores merge in the L1? Each thread writes the N fields of a struct, one store each.
template <int N>
__device__ void write_fields(float* out) {
    float* fields = out + (size_t)THREAD * N;
#pragma unroll
    for (int k = 0; k < N; k++) asm volatile("st.global.f32 [%0],%1;" ::"l"(fields + k), "f"(k + 1.f));
}
KERNEL aos2(float* out) { write_fields<2>(out); }
KERNEL aos3(float* out) { write_fields<3>(out); }
KERNEL aos8(float* out) { write_fields<8>(out); }
KERNEL aos32(float* out) { write_fields<32>(out); }

// What does a special function cost the scheduler? One of them for every K multiply-adds.
template <int K>
__device__ void special_among(float* out, int n) {
    float x = threadIdx.x + 1, y = x + 1;
#pragma unroll 4
    for (int i = 0; i < n; i++) {
        asm volatile("rsqrt.approx.ftz.f32 %0,%0;" : "+f"(x));
        for (int k = 0; k < K; k++) x = fmaf(x, 0.5f, 1.f);
    }
    out[THREAD] = x + y;
}
KERNEL mufu2(float* out, int n) { special_among<2>(out, n); }
KERNEL mufu6(float* out, int n) { special_among<6>(out, n); }
KERNEL mufu10(float* out, int n) { special_among<10>(out, n); }

// What does a request of one, two or four whole sectors cost the L2? Mode 1 reads, 2 writes, 3 copies.
KERNEL tile(const float* in, float* out, int width, int mode) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = (blockIdx.y * blockDim.y + threadIdx.y) * 4;
    float v[4] = {1, 2, 3, 4};
    if (mode & 1)
        for (int k = 0; k < 4; k++) v[k] = in[(y + k) * width + x];
    if ((mode & 2) || v[0] + v[1] + v[2] + v[3] < 0 || !(x | y))
        for (int k = 0; k < 4; k++) out[(y + k) * width + x] = v[k] + 1;
}
