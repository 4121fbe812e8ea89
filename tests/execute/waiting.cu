#include <cooperative_groups.h>

__global__ void rotate_across_grid(int* data, int rounds) {
    for (int round = 0; round < rounds; round++) {
        int next = data[(blockIdx.x + 1) % gridDim.x];
        cooperative_groups::this_grid().sync();
        if (threadIdx.x == 0) data[blockIdx.x] = next;
        cooperative_groups::this_grid().sync();
    }
}

// Tiles wider than a warp keep their barriers in the driver's own shared memory.
__global__ void wide_tiles(int* data) {
    auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    data[threadIdx.x] = tile.shfl(data[threadIdx.x], 40);
}

// Each block waits for the one after it.
__global__ void wait_for_next(volatile int* flags) {
    if (blockIdx.x + 1 < gridDim.x)
        while (flags[blockIdx.x + 1] == 0) {}  // spin
    flags[blockIdx.x] = 1;
}

__global__ void lock(int* state) {
    while (atomicCAS(state, 0, 1) != 0) {}
    __threadfence();
    *(volatile int*)(state + 1) += 1;
    __threadfence();
    atomicExch(state, 0);
}

__global__ void wait_for_last_warp(int* out) {
    __shared__ volatile int flag;
    __shared__ int value;
    if (threadIdx.x == 0) flag = 0;
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
        value = 42;
        __threadfence_block();
        flag = 1;
    } else if (threadIdx.x == 0) {
        while (flag == 0) {}
        __threadfence_block();
        *out = value;
    }
}

// The counter keeps this from being a pure wait, and the flag is set by another lane of the same warp.
__global__ void wait_with_patience(volatile int* flag, int* out, int waiter) {
    if (threadIdx.x == waiter) {
        for (int tries = 0; tries < 1000000 && *flag == 0; tries++) {}
        *out = *flag;
    } else {
        *flag = 7;
    }
}

__global__ void share_work(int* next, int* taken, int items) {
    while (atomicAdd(next, 1) < items) taken[blockIdx.x]++;
}

__global__ void mismatched_barriers() {
    if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");  // first
    else asm volatile("bar.sync 2, 64;");                   // second
}

__global__ void sleep_for_ever() {
    while (true) __nanosleep(100);  // asleep
}

__global__ void give_up_by_exiting(volatile int* flag, int* out, int patience) {
#pragma unroll 1
    while (*flag == 0) {
        if (patience-- == 0) return;
        __nanosleep(100);
    }
    *out = 1;
}
