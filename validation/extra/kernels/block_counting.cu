// CUB's two block histograms.
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>

template <cub::BlockHistogramAlgorithm ALGORITHM>
__device__ void count(unsigned char* pixels, unsigned* totals, int tiles) {
    using Histogram = cub::BlockHistogram<unsigned char, 128, 16, 256, ALGORITHM>;
    __shared__ typename Histogram::TempStorage temp;
    __shared__ unsigned bins[256];
    Histogram(temp).InitHistogram(bins);
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        unsigned char item[16];
        cub::LoadDirectBlockedVectorized(threadIdx.x, pixels + tile * 2048, item);
        __syncthreads();
        Histogram(temp).Composite(item, bins);
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += 128) atomicAdd(totals + b, bins[b]);
}

extern "C" __global__ void count_by_atomics(unsigned char* pixels, unsigned* totals, int tiles) {
    count<cub::BLOCK_HISTO_ATOMIC>(pixels, totals, tiles);
}

extern "C" __global__ void count_by_sorting(unsigned char* pixels, unsigned* totals, int tiles) {
    count<cub::BLOCK_HISTO_SORT>(pixels, totals, tiles);
}
