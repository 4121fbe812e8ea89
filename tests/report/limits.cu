// One kernel for each thing that can limit a launch. The tests find a line by the comment that ends it.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <int Padding>
__global__ void transpose(float* out, const float* in, int n) {
    __shared__ float tile[32][32 + Padding];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int r = 0; r < 32; r += 8) tile[y + r][x] = in[(top + y + r) * n + left + x];  // rows
    __syncthreads();  // turn
    for (int r = 0; r < 32; r += 8) out[(left + y + r) * n + top + x] = tile[x][y + r];  // columns
}

__global__ void gather(float* out, const float* in, int stride, int fields) {
    float sum = 0;
#pragma unroll 1
    for (int field = 0; field < fields; field++) sum += in[INDEX * stride + field];  // strided
    out[INDEX] = sum;
}

__global__ void copy(float4* out, const float4* in) { out[INDEX] = in[INDEX]; }

__global__ void nothing(float* out) {
    if (INDEX == 0) *out = 1;
}

__global__ void chase(unsigned* next, int hops) {
    unsigned at = 0;
    for (int hop = 0; hop < hops; hop++) {
        unsigned link = next[at];  // hop
        at = link + 1024 * hop;
    }
    next[0] = at;
}

__global__ void chain(float* out, int steps) {
    float x = threadIdx.x;
#pragma unroll 32
    for (int step = 0; step < steps; step++) x = x * x + 0.25f;  // chain
    out[INDEX] = x;
}

__global__ void rotate(unsigned* out, int steps) {
    unsigned x = threadIdx.x, y = blockIdx.x;
#pragma unroll 16
    for (int step = 0; step < steps; step++) x = __funnelshift_l(x, x, 5) ^ y, y = __funnelshift_l(y, y, 3) ^ x;  // bits
    out[INDEX] = x + y;
}

__global__ void count(unsigned* counts, int steps) {
    for (int step = 0; step < steps; step++) atomicAdd(&counts[(threadIdx.x + step) % 4], threadIdx.x);  // contended
}

__global__ void take_turns(unsigned* out, int steps) {
    unsigned x = threadIdx.x;
    for (int turn = 0; turn < 8; turn++) {
        if (threadIdx.x / 32 == turn)
            for (int step = 0; step < steps; step++) x = x * x + 1;
        __syncthreads();  // wait
    }
    out[INDEX] = x;
}

__global__ void sloppy(float* out, double* precise, int pick) {
    float table[64];
    for (int i = 0; i < 64; i++) table[i] = out[i];
    out[INDEX] = table[(pick + threadIdx.x) % 64];  // local
    out[INDEX] = out[INDEX] * 0.1;  // stray
    precise[INDEX] *= 0.1;  // meant
    if (threadIdx.x % 4 == 0)
        for (int i = 0; i < pick; i++) atomicAdd(out + i, 1.0f);  // few
}
