// Matrix products that fetch the next tile while they multiply this one.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

extern "C" __global__ void __launch_bounds__(256, 2) sgemm_double_buffered(const float* a, const float* b, float* c,
                                                                           int n, int depth) {
    __shared__ alignas(16) float left[2][8][132], right[2][8][128];
    int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
    a += (blockIdx.y * 128 + t / 2) * depth + t % 2 * 4;
    b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
    float sum[8][8] = {};
    float4 p = *(const float4*)a, q = *(const float4*)b;
    for (int start = 8, side = 0; start <= depth; start += 8, side ^= 1) {
        float* column = &left[side][t % 2 * 4][t / 2];
        column[0] = p.x, column[132] = p.y, column[264] = p.z, column[396] = p.w;
        *(float4*)&right[side][t / 32][t % 32 * 4] = q;
        __syncthreads();
        if (start < depth) p = *(const float4*)(a + start), q = *(const float4*)(b + start * n);
#pragma unroll
        for (int k = 0; k < 8; k++) {
            alignas(16) float u[8], v[8];
            for (int h = 0; h < 2; h++) {
                *(float4*)&u[4 * h] = *(float4*)&left[side][k][y + 64 * h];
                *(float4*)&v[4 * h] = *(float4*)&right[side][k][x + 64 * h];
            }
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sum[i][j] += u[i] * v[j];
        }
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j += 4)
            *(float4*)&c[(blockIdx.y * 128 + y + i % 4 + i / 4 * 64) * n + blockIdx.x * 128 + x + j * 16] =
                make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}

__device__ void load_matrices(unsigned (&r)[4], const __half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(unsigned(__cvta_generic_to_shared(row))) : "memory");
}

__device__ void multiply(float (&d)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Tiles of 128 by 64 in three stages; both operands are stored depth last.
extern "C" __global__ void __launch_bounds__(128) hgemm_three_stages(const __half* a, const __half* b, __half2* c,
                                                                     int n, int depth) {
    __shared__ alignas(16) __half tile[3][192][40];
    int t = threadIdx.x, lane = t % 32, top = t / 64 * 64, side = t / 32 % 2 * 32;
    a += blockIdx.y * 128 * depth, b += blockIdx.x * 64 * depth;
    auto fetch = [&](int step) {
        if (step * 32 < depth)
            for (int k = 0; k < 6; k++) {
                int r = k * 32 + t / 4;
                const __half* row = k < 4 ? a + r * depth : b + (r - 128) * depth;
                __pipeline_memcpy_async(&tile[step % 3][r][t % 4 * 8], row + step * 32 + t % 4 * 8, 16);
            }
        __pipeline_commit();
    };
    float sum[4][4][4] = {};
    fetch(0), fetch(1);
    for (int step = 0; step * 32 < depth; step++) {
        __pipeline_wait_prior(1);
        __syncthreads();
        fetch(step + 2);
#pragma unroll
        for (int k = 0; k < 32; k += 16) {
            unsigned u[4][4], v[2][4];
            for (int i = 0; i < 4; i++)
                load_matrices(u[i], &tile[step % 3][top + i * 16 + lane % 16][k + lane / 16 * 8]);
            for (int j = 0; j < 2; j++)
                load_matrices(v[j], &tile[step % 3][128 + side + j * 16 + lane % 16][k + lane / 16 * 8]);
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) multiply(sum[i][j], u[i], v[j / 2][j % 2], v[j / 2][j % 2 + 2]);
        }
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++)
            c[((blockIdx.y * 128 + top + i * 8 + lane / 4) * n + blockIdx.x * 64 + side + j * 8) / 2 + lane % 4] =
                __floats2half2_rn(sum[i / 2][j][i % 2 * 2], sum[i / 2][j][i % 2 * 2 + 1]);
}
