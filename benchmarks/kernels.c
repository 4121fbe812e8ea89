// The work of kernels.cu in plain C, on one core: what executing it can cost at the least.

#include <math.h>

void saxpy(float* restrict y, const float* restrict x, int n) {
    for (int i = 0; i < n * n; i++) y[i] += 2.0f * x[i];
}

void stencil(float* restrict out, const float* restrict in, int n) {
    for (int i = n; i < n * n - n; i++) out[i] = 0.25f * (in[i - n] + in[i - 1] + in[i + 1] + in[i + n]);
}

void sgemm(float* restrict c, const float* restrict a, int n) {
    for (int top = 0; top < n; top += 4)
        for (int first = 0; first < n; first += 32) {
            float sums[4][32] = {{0}};
            for (int k = 0; k < n; k++)
                for (int i = 0; i < 4; i++)
                    for (int j = 0; j < 32; j++) sums[i][j] += a[k * n + top + i] * a[k * n + first + j];
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 32; j++) c[(top + i) * n + first + j] = sums[i][j];
        }
}

void escape(float* restrict steps, const float* restrict in, int n) {
    for (int i = 0; i < n * n; i++) {
        int count = 0;
        for (float z = 0; count < 64 && z <= 2; count++) z = fmaf(z, z, in[i]);
        steps[i] = count;
    }
}
