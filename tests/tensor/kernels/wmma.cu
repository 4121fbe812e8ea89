// The WMMA interface in each shape, type and layout. A block is one warp and multiplies its own tiles.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;
namespace narrow = nvcuda::wmma::experimental::precision;

constexpr int TILE_WORDS = 512;

template <int M, int N, int K, class Input, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void product(const unsigned* a, const unsigned* b, const unsigned* c, unsigned* d, layout_t layout) {
    __shared__ __align__(128) unsigned staged[TILE_WORDS];
    const int tile = blockIdx.x * TILE_WORDS, pitch = layout == mem_row_major ? N : M;
    for (int i = threadIdx.x; i < TILE_WORDS; i += 32) staged[i] = b[tile + i];
    __syncwarp();
    fragment<matrix_a, M, N, K, Input, LayoutA> x;
    fragment<matrix_b, M, N, K, Input, LayoutB> y;
    fragment<accumulator, M, N, K, Sum> sum;
    constexpr int INPUT_PITCH = K >= 32 ? K : sizeof(Stored) > 2 ? 16 : 32;
    load_matrix_sync(x, (const Stored*)(a + tile), INPUT_PITCH);
    load_matrix_sync(y, (const Stored*)staged, INPUT_PITCH);
    load_matrix_sync(sum, (const Sum*)(c + tile), pitch, layout);
    if constexpr (K == 128) bmma_sync(sum, x, y, sum);
    else mma_sync(sum, x, y, sum);
    store_matrix_sync((Sum*)(d + tile), sum, pitch, layout);
}

#define KERNEL(name, layout, ...)                                                                             \
    extern "C" __global__ void name(const unsigned* a, const unsigned* b, const unsigned* c, unsigned* d) {   \
        product<__VA_ARGS__>(a, b, c, d, layout);                                                             \
    }

KERNEL(f16_f32_16x16, mem_row_major, 16, 16, 16, half, half, float, row_major, row_major)
KERNEL(f16_f32_32x8, mem_col_major, 32, 8, 16, half, half, float, col_major, col_major)
KERNEL(f16_f32_8x32, mem_row_major, 8, 32, 16, half, half, float, col_major, row_major)
KERNEL(f16_f16_16x16, mem_col_major, 16, 16, 16, half, half, half, row_major, col_major)
KERNEL(f16_f16_8x32, mem_row_major, 8, 32, 16, half, half, half, row_major, col_major)
KERNEL(s8_s32_16x16, mem_row_major, 16, 16, 16, signed char, signed char, int, row_major, row_major)
KERNEL(u8_s32_32x8, mem_col_major, 32, 8, 16, unsigned char, unsigned char, int, col_major, col_major)
KERNEL(s4_s32_8x8, mem_row_major, 8, 8, 32, narrow::s4, int, int, row_major, col_major)
KERNEL(b1_s32_8x8, mem_row_major, 8, 8, 128, narrow::b1, int, int, row_major, col_major)
#if __CUDA_ARCH__ >= 800
KERNEL(bf16_f32_16x16, mem_row_major, 16, 16, 16, __nv_bfloat16, __nv_bfloat16, float, col_major, row_major)
KERNEL(tf32_f32_16x16, mem_row_major, 16, 16, 8, precision::tf32, float, float, row_major, row_major)
KERNEL(f64_f64_8x8, mem_row_major, 8, 8, 4, double, double, double, row_major, col_major)
#endif
