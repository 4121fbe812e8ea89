// Staging through shared memory with memcpy_async, cuda::pipeline and cuda::barrier.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;

extern "C" __global__ void staged_filter(const float* __restrict__ signal, const float* __restrict__ taps, float* out,
                                         int tiles) {
    __shared__ alignas(16) float window[2][1024 + 16];
    auto block = cg::this_thread_block();
    float tap[16];
    for (int k = 0; k < 16; k++) tap[k] = taps[k];
    int first = blockIdx.x * tiles;
    cuda::aligned_size_t<16> bytes(sizeof window[0]);
    cg::memcpy_async(block, window[0], signal + first * 1024, bytes);
    for (int t = 0; t < tiles; t++) {
        cg::wait(block);
        if (t + 1 < tiles) cg::memcpy_async(block, window[~t & 1], signal + (first + t + 1) * 1024, bytes);
        for (int i = threadIdx.x; i < 1024; i += blockDim.x) {
            float sum = 0;
            for (int k = 0; k < 16; k++) sum += tap[k] * window[t & 1][i + k];
            out[(first + t) * 1024 + i] = sum;
        }
    }
}

// Each thread keeps four copies of its own in flight.
extern "C" __global__ void staged_squares(const float4* __restrict__ x, float* partial, int steps) {
    __shared__ float4 ring[4][256];
    auto pipe = cuda::make_pipeline();
    int i = blockIdx.x * 256 + threadIdx.x, stride = gridDim.x * 256;
    float sum = 0;
    for (int step = 0, fetched = 0; step < steps; step++) {
        for (; fetched < step + 4; fetched++) {
            pipe.producer_acquire();
            if (fetched < steps)
                cuda::memcpy_async(&ring[fetched % 4][threadIdx.x], x + i + fetched * stride, sizeof(float4), pipe);
            pipe.producer_commit();
        }
        cuda::pipeline_consumer_wait_prior<3>(pipe);
        float4 v = ring[step % 4][threadIdx.x];
        sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
        pipe.consumer_release();
    }
    partial[i] = sum;
}

// The best inner product of each query with a table of 16-feature codes.
extern "C" __global__ void staged_codebook(const float* __restrict__ queries, const float* __restrict__ codes,
                                           float* best, int count) {
    __shared__ alignas(16) float tile[64 * 16];
    __shared__ cuda::barrier<cuda::thread_scope_block> ready;
    auto block = cg::this_thread_block();
    if (threadIdx.x == 0) init(&ready, block.size());
    block.sync();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float q[16], top = -1e30f;
    for (int k = 0; k < 16; k++) q[k] = queries[i * 16 + k];
    for (int start = 0; start < count; start += 64) {
        cuda::memcpy_async(block, tile, codes + start * 16, cuda::aligned_size_t<16>(sizeof tile), ready);
        ready.arrive_and_wait();
        for (int c = 0; c < 64; c++) {
            float dot = 0;
            for (int k = 0; k < 16; k++) dot += q[k] * tile[c * 16 + k];
            top = fmaxf(top, dot);
        }
        block.sync();
    }
    best[i] = top;
}
