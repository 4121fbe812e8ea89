// Blocks that stay resident and share out tasks of uneven length.

__device__ __forceinline__ float work(float x, int steps) {
    for (int i = 0; i < steps; i++) x = 3.7f * x * (1 - x);
    return x;
}

extern "C" __global__ void persistent_strided(float* data, const int* __restrict__ steps, int tasks) {
    for (int task = blockIdx.x; task < tasks; task += gridDim.x)
        data[task * blockDim.x + threadIdx.x] = work(data[task * blockDim.x + threadIdx.x], steps[task]);
}

extern "C" __global__ void work_queue_blocks(float* data, const int* __restrict__ steps, int tasks, int* next) {
    __shared__ int claimed;
    while (true) {
        if (threadIdx.x == 0) claimed = atomicAdd(next, 1);
        __syncthreads();
        int task = claimed;
        __syncthreads();
        if (task >= tasks) return;
        data[task * blockDim.x + threadIdx.x] = work(data[task * blockDim.x + threadIdx.x], steps[task]);
    }
}

extern "C" __global__ void work_queue_warps(float* data, const int* __restrict__ steps, int tasks, int* next) {
    while (true) {
        int lane = threadIdx.x % 32, task = __shfl_sync(0xffffffffu, lane == 0 ? atomicAdd(next, 1) : 0, 0);
        if (task >= tasks) return;
        data[task * 32 + lane] = work(data[task * 32 + lane], steps[task]);
    }
}
