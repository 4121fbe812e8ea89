// CUB's comparison sorts.
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>

struct Less {
    template <class T> __device__ bool operator()(T a, T b) const { return a < b; }
};
struct ByDepth {
    const float* depth;
    __device__ bool operator()(int a, int b) const { return depth[a] < depth[b]; }
};

extern "C" __global__ void merge_tile_keys(const float* __restrict__ in, float* out) {
    using Sort = cub::BlockMergeSort<float, 256, 11>;
    __shared__ Sort::TempStorage temp;
    float key[11];
    cub::LoadDirectStriped<256>(threadIdx.x, in + blockIdx.x * 2816, key);
    Sort(temp).Sort(key, Less());
    cub::StoreDirectBlocked(threadIdx.x, out + blockIdx.x * 2816, key);
}

extern "C" __global__ void merge_by_depth(int* splats, const float* depth) {
    using Sort = cub::BlockMergeSort<int, 128, 4>;
    __shared__ Sort::TempStorage temp;
    int id[4];
    cub::LoadDirectBlocked(threadIdx.x, splats + blockIdx.x * 512, id);
    Sort(temp).StableSort(id, ByDepth{depth});
    cub::StoreDirectBlocked(threadIdx.x, splats + blockIdx.x * 512, id);
}

// Eight lanes sort a list of up to 56 keys with their values.
extern "C" __global__ void merge_short_lists(int* keys, float* values, const int* __restrict__ lengths) {
    using Sort = cub::WarpMergeSort<int, 7, 8, float>;
    __shared__ Sort::TempStorage temp[16];
    int group = threadIdx.x / 8, lane = threadIdx.x % 8, list = blockIdx.x * 16 + group, n = lengths[list] + 1;
    int key[7];
    float value[7];
    cub::LoadDirectBlocked(lane, keys + list * 56, key, n, INT_MAX);
    cub::LoadDirectBlocked(lane, values + list * 56, value, n, 0.f);
    Sort(temp[group]).StableSort(key, value, Less());
    cub::StoreDirectBlocked(lane, keys + list * 56, key, n);
    cub::StoreDirectBlocked(lane, values + list * 56, value, n);
}
