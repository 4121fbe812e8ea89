// Kernels that do what other people's benchmarks are described as doing, so that their results can check ours.

// Turns a table of indices into pointers, in place. It takes the same arguments as chase_pointers.
extern "C" __global__ void link(unsigned long long* table, int lines) {
    size_t line = blockIdx.x * blockDim.x + threadIdx.x;
    if (line < lines) table[line * 16] = (unsigned long long)(table + table[line * 16]);
}

extern "C" __global__ void chase_pointers(unsigned long long* table, int steps) {
    const unsigned long long* at = table;
#pragma unroll 32
    for (int i = 0; i < steps; i++) at = (const unsigned long long*)__ldca(at);
    table[1] = (unsigned long long)at;
}

extern "C" __global__ void chase_indices(unsigned* table, int steps) {
    unsigned at = 0;
#pragma unroll 32
    for (int i = 0; i < steps; i++) at = table[at];
    table[1] = at;
}

// One element a thread. The branches on `never` keep the shared memory that limits the resident blocks.
#define STREAM(name, work)                                                                                   \
    extern "C" __global__ void name(double* a, const double* __restrict__ b, const double* __restrict__ c,   \
                                    const double* __restrict__ d, size_t n, int never) {                     \
        extern __shared__ double spare[];                                                                    \
        size_t i = blockIdx.x * blockDim.x + threadIdx.x;                                                    \
        if (i >= n) return;                                                                                  \
        if (never) spare[threadIdx.x] = b[threadIdx.x];                                                      \
        work;                                                                                                \
        if (never) a[i] = spare[i];                                                                          \
    }
STREAM(init, a[i] = 0.25)
STREAM(read, double x = b[i]; if (x == 7.5) a[i] = x)
STREAM(scale, a[i] = 1.5 * b[i])
STREAM(triad, a[i] = b[i] * c[i] + d[i])

// Every block reads all of the same 2 x HALF floats, again and again.
template <int HALF, int THREADS>
__global__ void reread(const float* data, float* out, int zero, int passes) {
    float sum = 0;
    for (int pass = 0; pass < passes; pass++) {
        data += zero;
#pragma unroll 16
        for (int i = 0; i < HALF; i += THREADS) sum += data[i + threadIdx.x] * data[i + threadIdx.x + HALF];
        sum *= 1.25f;
    }
    if (sum == 7.5f) *out = sum;
}

// Eight loads a trip from each thread's own place.
extern "C" __global__ void strided(const float* data, const int* places, float* out, int zero, int trips) {
    const float* at = data + places[threadIdx.x];
    float sum = 0;
    for (int trip = 0; trip < trips; trip++) {
        at += zero;
        for (int k = 0; k < 32; k += 8) sum += at[k] * at[k + 4];
    }
    if (sum == 7.5f) *out = sum;
}

// Four rounds of eight loads, each value then squared and added to STEPS times.
template <typename T, int STEPS>
__global__ void intensity(T* data, T constant) {
    T sum = 0;
    for (int round = 0; round < 4; round++) {
        const T* tile = data + (round * gridDim.x + blockIdx.x) * 2048 + threadIdx.x;
        T x[8];
#pragma unroll
        for (int k = 0; k < 8; k++) x[k] = tile[k * 256];
#pragma unroll 16
        for (int step = 0; step < STEPS; step++)
            for (int k = 0; k < 8; k++) x[k] = x[k] * x[k] + constant;
        for (int k = 0; k < 8; k += 2) sum += x[k] * x[k + 1];
    }
    if (sum == T(-1)) *data = sum;
}

// 2048 multiply-adds a thread, in CHAINS chains in which each needs the one before.
template <typename T, int CHAINS>
__global__ void peak(T* out, T seed) {
    T x[CHAINS], y[CHAINS], sum = 0;
    for (int k = 0; k < CHAINS; k++) x[k] = seed + k, y[k] = threadIdx.x;
#pragma unroll 64
    for (int step = 0; step < 1024 / CHAINS; step++) {
        for (int k = 0; k < CHAINS; k++) x[k] = y[k] * x[k] + y[k];
        for (int k = 0; k < CHAINS; k++) y[k] = x[k] * y[k] + x[k];
    }
    for (int k = 0; k < CHAINS; k++) sum += y[k];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

extern "C" __global__ void sum_of_16(const float* data, float* out) {
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += data[(blockIdx.x * 16 + k) * blockDim.x + threadIdx.x];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
