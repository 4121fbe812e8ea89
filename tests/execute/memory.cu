// A negative index sits out.
template <typename T>
__global__ void move(const T* in, T* out, const int* from, const int* to) {
    int source = from[threadIdx.x], target = to[threadIdx.x];
    if (source >= 0) out[target] = in[source];
}

template <typename T>
__global__ void move_through_shared(const T* in, T* out, const int* from, const int* to) {
    __shared__ T first[256], second[256];
    for (int i = threadIdx.x; i < 256; i += 32) first[i] = in[i], second[i] = out[i];
    __syncthreads();
    int source = from[threadIdx.x], target = to[threadIdx.x];
    if (source >= 0) second[target] = first[source];
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += 32) out[i] = second[i];
}

template __global__ void move(const char*, char*, const int*, const int*);
template __global__ void move(const int*, int*, const int*, const int*);
template __global__ void move(const int4*, int4*, const int*, const int*);
template __global__ void move_through_shared(const int*, int*, const int*, const int*);
template __global__ void move_through_shared(const int4*, int4*, const int*, const int*);

__constant__ short offsets[4] = {-1, -2, -3, -4};
struct Table { short values[4]; };

__device__ __noinline__ int read_anywhere(const short* place) { return *place + 1000 * __isShared(place); }

__global__ void every_space(int* out, const short* global, const __grid_constant__ Table table) {
    __shared__ short shared[4];
    short local[4];
    for (int i = 0; i < 4; i++) shared[i] = 10 + i, local[i] = 20 + i + threadIdx.x;
    const short* spaces[] = {global, shared, local, offsets, table.values};
    out[threadIdx.x] = read_anywhere(spaces[threadIdx.x / 4] + threadIdx.x % 4);
}

__device__ void all_atomics(unsigned* cells, unsigned v, unsigned* olds) {
    int* signed_cells = (int*)cells;
    unsigned results[] = {
        atomicAdd(cells, v), atomicMin(cells + 1, v), (unsigned)atomicMax(signed_cells + 2, (int)v),
        atomicInc(cells + 3, 5), atomicDec(cells + 4, 5), atomicAnd(cells + 5, ~(1u << v % 32)),
        atomicOr(cells + 6, 1u << v % 32), atomicXor(cells + 7, v), atomicExch(cells + 8, v),
        atomicCAS(cells + 9, threadIdx.x + 3, threadIdx.x + 4)};
    for (int i = 0; i < 10; i++) olds[i * 32 + threadIdx.x] = results[i];
}

__global__ void global_atomics(unsigned* cells, const unsigned* values, unsigned* olds) {
    all_atomics(cells, values[threadIdx.x], olds);
}

__global__ void shared_atomics(unsigned* cells, const unsigned* values, unsigned* olds) {
    __shared__ unsigned copy[10];
    if (threadIdx.x < 10) copy[threadIdx.x] = cells[threadIdx.x];
    __syncthreads();
    all_atomics(copy, values[threadIdx.x], olds);
    __syncthreads();
    if (threadIdx.x < 10) cells[threadIdx.x] = copy[threadIdx.x];
}

__global__ void wide_and_narrow_atomics(double* sum, long long* least, unsigned* halves) {
    atomicAdd(sum, 0.25 * threadIdx.x);
    atomicMin(least, -((long long)threadIdx.x << 40));
    asm volatile("red.add.noftz.f16x2 [%0], %1;" ::"l"(halves), "r"(0x3c003800));
#if __CUDA_ARCH__ >= 900
    asm volatile("red.add.noftz.bf16x2 [%0], %1;" ::"l"(halves + 1), "r"(0x3f803f00));
#endif
}

__global__ void sum(const float* in, float* out) { atomicAdd(out, in[blockIdx.x * blockDim.x + threadIdx.x]); }

__global__ void add_one(const int* in, int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + 1;
}

__global__ void walk(const int* next, int* out, int steps) {
    int at = threadIdx.x;
#pragma unroll 1
    for (int step = 0; step < steps; step++) at = next[at];
    out[blockIdx.x * blockDim.x + threadIdx.x] = at;
}

// Together the threads ask for far more than the heap holds.
__global__ void borrow(int* out) {
    int* mine = (int*)malloc(400 * (threadIdx.x + 1));
    for (int i = 0; i <= threadIdx.x; i++) mine[100 * i] = i;
    __syncthreads();
    for (int i = 0; i <= threadIdx.x; i++) out[blockIdx.x * blockDim.x + threadIdx.x] += mine[100 * i];
    free(mine);
    if (malloc(1 << 30)) out[0] = -1;
}

__global__ void propagate_nan(float* data) { data[2] = data[0] * data[1] + data[0] * 3.0f; }
