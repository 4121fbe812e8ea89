// Tensor-core products of A and a transposed B, in 64 by 64 tiles fed by two stages of cp.async.

#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>

using namespace nvcuda::wmma;

// Four warps take a quarter of the tile each.
template <typename T, typename Sum>
__device__ __forceinline__ void product(const T* a, const T* b, Sum* c, int n, int depth) {
    constexpr int CHUNK = 16 / sizeof(T), STEP = 4 * CHUNK, SLABS = STEP / 16;
    __shared__ __align__(128) T tiles[2][2][SLABS][64][16];
    auto fetch = [&](int stage, int k) {
        for (int i = threadIdx.x; i < 256; i += 128) {
            int row = i / 4, col = i % 4 * CHUNK;
            __pipeline_memcpy_async(&tiles[stage][0][col / 16][row][col % 16],
                                    a + (blockIdx.y * 64 + row) * depth + k + col, 16);
            __pipeline_memcpy_async(&tiles[stage][1][col / 16][row][col % 16],
                                    b + (blockIdx.x * 64 + row) * depth + k + col, 16);
        }
    };
    int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32;
    fragment<accumulator, 16, 16, 16, Sum> sums[4];
    for (auto& sum : sums) fill_fragment(sum, Sum(0));
    fetch(0, 0);
    __pipeline_commit();
    for (int k = 0, stage = 0; k < depth; k += STEP, stage ^= 1) {
        if (k + STEP < depth) fetch(stage ^ 1, k + STEP);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
#pragma unroll
        for (int slab = 0; slab < SLABS; slab++) {
            fragment<matrix_a, 16, 16, 16, T, row_major> rows[2];
            fragment<matrix_b, 16, 16, 16, T, col_major> cols[2];
            for (int i = 0; i < 2; i++) {
                load_matrix_sync(rows[i], tiles[stage][0][slab][top + 16 * i], 16);
                load_matrix_sync(cols[i], tiles[stage][1][slab][left + 16 * i], 16);
            }
            for (int i = 0; i < 4; i++) mma_sync(sums[i], rows[i / 2], cols[i % 2], sums[i]);
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        store_matrix_sync(c + (blockIdx.y * 64 + top + i / 2 * 16) * n + blockIdx.x * 64 + left + i % 2 * 16, sums[i],
                          n, mem_row_major);
}

extern "C" __global__ void tensor_bfloat16(const __nv_bfloat16* a, const __nv_bfloat16* b, float* c, int n, int depth) {
    product(a, b, c, n, depth);
}

extern "C" __global__ void tensor_int8(const signed char* a, const signed char* b, int* c, int n, int depth) {
    product(a, b, c, n, depth);
}
