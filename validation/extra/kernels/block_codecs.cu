// Column codecs built from CUB's neighbour, exchange and run-length primitives.
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_run_length_decode.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

extern "C" __global__ void codec_zigzag_delta(const int* __restrict__ in, unsigned short* out) {
    using Exchange = cub::BlockExchange<int, 128, 12>;
    using Difference = cub::BlockAdjacentDifference<int, 128>;
    __shared__ Exchange::TempStorage exchange;
    __shared__ Difference::TempStorage edges;
    int item[12], delta[12];
    cub::LoadDirectStriped<128>(threadIdx.x, in + blockIdx.x * 1536, item);
    Exchange(exchange).StripedToBlocked(item, item);
    Difference(edges).SubtractLeft(item, delta, [](int a, int b) { return a - b; });
    for (int& d : delta) d = 2 * d ^ d >> 31;
    __syncthreads();
    Exchange(exchange).BlockedToStriped(delta, delta);
    cub::StoreDirectStriped<128>(threadIdx.x, out + blockIdx.x * 1536, delta);
}

extern "C" __global__ void codec_unique(const int* __restrict__ in, int* out, int* counts) {
    using Load = cub::BlockLoad<int, 256, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Heads = cub::BlockDiscontinuity<int, 256>;
    using Scan = cub::BlockScan<int, 256>;
    __shared__ struct { Load::TempStorage load; Heads::TempStorage heads; Scan::TempStorage scan; } temp;
    int item[4], head[4], slot[4], total;
    Load(temp.load).Load(in + blockIdx.x * 1024, item);
    Heads(temp.heads).FlagHeads(head, item, [](int a, int b) { return a != b; });
    Scan(temp.scan).ExclusiveSum(head, slot, total);
    for (int k = 0; k < 4; k++)
        if (head[k]) out[blockIdx.x * 1024 + slot[k]] = item[k];
    if (threadIdx.x == 0) counts[blockIdx.x] = total;
}

// A page has 256 runs of 1 to 32 values.
extern "C" __global__ void codec_decode_runs(const int* __restrict__ values, const int* __restrict__ lengths,
                                             int* out) {
    using Decode = cub::BlockRunLengthDecode<int, 128, 2, 4>;
    __shared__ Decode::TempStorage temp;
    int value[2];
    unsigned length[2], total = 0;
    cub::LoadDirectBlocked(threadIdx.x, values + blockIdx.x * 256, value);
    cub::LoadDirectBlocked(threadIdx.x, lengths + blockIdx.x * 256, length);
    for (unsigned& n : length) n++;
    Decode decode(temp, value, length, total);
    for (unsigned at = 0; at < total; at += 512) {
        int item[4];
        decode.RunLengthDecode(item, at);
        cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * 8192 + at, item, total - at);
    }
}
