__global__ void jump_table(int* data, const int* table) {
    int v = data[threadIdx.x];
    switch (v) {
        case 0: v = table[9]; break;
        case 1: v = table[1] * 3; break;
        case 2: v = table[7] - 1; break;
        case 3: v = table[2] ^ table[3]; break;
        case 4: v = table[4] + table[0]; break;
        case 5: v = -table[5]; break;
        case 6: v = table[6] << 2; break;
        case 7: v = table[8] / 7; break;
    }
    data[threadIdx.x] = v;
}

__device__ __noinline__ int increment(int x) { return x + 1; }
__device__ __noinline__ int triple(int x) { return x * 3; }
__device__ int (*functions[2])(int) = {increment, triple};

__global__ void call_through_pointer(int* data) { data[threadIdx.x] = functions[data[threadIdx.x] & 1](data[threadIdx.x]); }

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recurse(int* data) { data[threadIdx.x] = fibonacci(data[threadIdx.x]); }

__global__ void collatz(int* data) {
    int steps = 0;
    for (unsigned n = data[threadIdx.x]; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
    data[threadIdx.x] = steps + __shfl_xor_sync(~0u, steps, 1);
}

// Each half of a warp votes and shuffles among itself, from its own branch.
__global__ void halves(int* data) {
    int v = data[threadIdx.x];
    unsigned mask = threadIdx.x & 16 ? 0xffff0000u : 0xffffu;
    data[threadIdx.x] = __any_sync(mask, v == 3) * 1000 + __shfl_sync(mask, v, 0, 16);
}

__global__ void shuffle_from_two_branches(int* data) {
    int v = data[threadIdx.x];
    if (v & 1) data[threadIdx.x] = __shfl_xor_sync(~0u, v * 10, 1);
    else data[32 + threadIdx.x] = __shfl_xor_sync(~0u, v + 100, 1);
}

__global__ void count_at_barrier(int* data) {
    int v = data[threadIdx.x];
    data[threadIdx.x] = __syncthreads_count(v % 3 == 0) * 100 + __syncthreads_or(v == 5) * 10 + __syncthreads_and(v < 5);
}

// Warp 1 produces and warp 0 consumes, while warp 2 has nothing to do with either.
__global__ void named_barriers(int* out, int rounds, int full) {
    __shared__ int slot[32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < rounds && warp < 2; round++) {
        if (warp == 1) {
            slot[lane] = round * lane;
            asm volatile("bar.arrive %0, 64;" ::"r"(full) : "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync %0, %1;" ::"r"(full), "r"(full * 64) : "memory");
            sum += slot[lane];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    if (warp == 0) out[lane] = sum;
}

__global__ void exit_before_barrier(int* data, int n) {
    __shared__ int values[128];
    if (threadIdx.x >= n) return;
    values[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = values[n - 1 - threadIdx.x];
}

__global__ void identify(unsigned* out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, sms, dynamic;
    asm("mov.u32 %0, %%nsmid;" : "=r"(sms));
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(dynamic));
    out[block * blockDim.x * blockDim.y * blockDim.z + thread] = block * 1000 + thread + sms + dynamic;
}

__global__ void wait_for_clock(long long* out) {
    long long start = clock64();
    while (clock64() - start < 5000) {}
    *out = clock64() - start;
}

__global__ void print(const char* word) {
    printf("%d.%d %5.2f|%-4s|%lld %#x %c%%\n", blockIdx.x, threadIdx.x, 1.5f * threadIdx.x, word, -1ll << 40, 255, 'z');
}
