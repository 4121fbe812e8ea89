// CUB's scans and reductions with carries, custom operators and segments.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>

struct Carry {
    int total;
    __device__ int operator()(int tile) { int before = total; total += tile; return before; }
};

extern "C" __global__ void prefix_long_rows(const int* __restrict__ in, int* out, int cols) {
    using Load = cub::BlockLoad<int, 256, 8, cub::BLOCK_LOAD_TRANSPOSE>;
    using Store = cub::BlockStore<int, 256, 8, cub::BLOCK_STORE_TRANSPOSE>;
    using Scan = cub::BlockScan<int, 256, cub::BLOCK_SCAN_RAKING_MEMOIZE>;
    __shared__ union { Load::TempStorage load; Store::TempStorage store; Scan::TempStorage scan; } temp;
    Carry carry{0};
    for (int at = blockIdx.x * cols; at < (blockIdx.x + 1) * cols; at += 2048) {
        int item[8];
        Load(temp.load).Load(in + at, item);
        __syncthreads();
        Scan(temp.scan).ExclusiveSum(item, item, carry);
        __syncthreads();
        Store(temp.store).Store(out + at, item);
        __syncthreads();
    }
}

// The recurrence of a state-space layer, h = a h + b x, for eight states to a channel.
extern "C" __global__ void prefix_selective(float* x, float* step, const float* __restrict__ decay, float* y) {
    using Load = cub::BlockLoad<float, 128, 8, cub::BLOCK_LOAD_VECTORIZE>;
    using Scan = cub::BlockScan<float2, 128, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage temp;
    float u[8], dt[8], out[8] = {};
    Load().Load(x + blockIdx.x * 1024, u);
    Load().Load(step + blockIdx.x * 1024, dt);
    for (int s = 0; s < 8; s++) {
        float rate = decay[blockIdx.x * 8 + s];
        float2 map[8];
        for (int k = 0; k < 8; k++) map[k] = {exp2f(rate * dt[k]), dt[k] * u[k]};
        Scan(temp).InclusiveScan(map, map, [](float2 p, float2 q) { return float2{p.x * q.x, q.x * p.y + q.y}; });
        for (int k = 0; k < 8; k++) out[k] += map[k].y;
        __syncthreads();
    }
    cub::StoreDirectBlockedVectorized(threadIdx.x, y + blockIdx.x * 1024, out);
}

extern "C" __global__ void prefix_segment_sums(const float* __restrict__ values,
                                               const unsigned char* __restrict__ marks, float* sums) {
    using Reduce = cub::WarpReduce<float>;
    __shared__ Reduce::TempStorage temp[8];
    int i = blockIdx.x * 256 + threadIdx.x, head = marks[i] == 0 || i % 32 == 0;
    float sum = Reduce(temp[threadIdx.x / 32]).HeadSegmentedSum(values[i], head);
    if (head) sums[i] = sum;
}

extern "C" __global__ void prefix_row_energy(const float* __restrict__ x, double* energy, int cols) {
    using Reduce = cub::BlockReduce<double, 192, cub::BLOCK_REDUCE_RAKING>;
    __shared__ Reduce::TempStorage temp;
    double sum = 0;
    for (int c = threadIdx.x; c < cols; c += 192) {
        double v = x[blockIdx.x * cols + c];
        sum += v * v;
    }
    sum = Reduce(temp).Sum(sum);
    if (threadIdx.x == 0) energy[blockIdx.x] = sum;
}
