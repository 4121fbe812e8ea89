__global__ void read_at(const char* data, int* out, long long offset) {
    out[threadIdx.x] = *(const int*)(data + offset + 4 * threadIdx.x);  // global
}

__global__ void write_through(int* data, long long address) { *(int*)((char*)data + address) = 1; }

__global__ void shared_at(int* out, int index) {
    __shared__ int tile[32];
    tile[threadIdx.x + index] = 1;  // shared
    __syncthreads();
    out[threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void local_at(int* out, int index) {
    volatile int mine[64];
    for (int i = 0; i < 64; i++) mine[i] = i;
    out[0] = mine[index];  // local
}

__constant__ int weights[8];

__global__ void constant_at(int* out, int index) {
    out[threadIdx.x] = weights[threadIdx.x + index];  // constant
}

__device__ int descend(volatile int* depth) { return *depth ? descend(depth) * *depth + 1 : 0; }

__global__ void overflow(int* depth) { *depth = descend(depth); }

__global__ void insist(const int* data) {
    assert(data[blockIdx.x * blockDim.x + threadIdx.x] == 0);  // assert
}

__global__ void give_up() {
    if (threadIdx.x == 33) __trap();
}

__global__ void count_for_ever(int* out) {
    while (out[0] == 0) asm volatile("st.u32 [%0], 1;" ::"l"(out + 1) : "memory");  // loop
}

__global__ void free_other(int* data) { free(data); }

__global__ void reverse(int* data, int synchronises) {
    __shared__ int tile[64];
    tile[threadIdx.x] = data[threadIdx.x];  // write
    if (synchronises) __syncthreads();
    data[threadIdx.x] = tile[63 - threadIdx.x];  // read
}

__global__ void overwrite_early(int* data) {
    __shared__ int tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[63 - threadIdx.x];
    asm volatile("" ::: "memory");
    tile[threadIdx.x] = 0;  // overwrite
}

__global__ void all_write_one(int* data) {
    __shared__ int winner;
    winner = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = winner;
}

__global__ void neighbouring_bytes(char* data) {
    __shared__ char bytes[64];
    bytes[threadIdx.x % 32 * 2 + threadIdx.x / 32] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = bytes[threadIdx.x];
}

__global__ void tally(float* out, int clears) {
    __shared__ int count;
    __shared__ float sum;
    if (threadIdx.x == 0 && clears) count = sum = 0;
    __syncthreads();
    atomicAdd(&count, threadIdx.x);  // tally
    atomicAdd(&sum, 0.5f);
    __syncthreads();
    *out = count + sum;
}
