// Dense loop nests, put on the GPU with one thread for each result.

extern "C" __global__ void bicg_both(const float* a, const float* p, const float* r, float* q, float* s, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float along = 0, down = 0;
    for (int j = 0; j < n; j++) {
        along += a[i * n + j] * p[j];
        down += a[j * n + i] * r[j];
    }
    q[i] = along;
    s[i] = down;
}

extern "C" __global__ void syr2k_naive(const float* a, const float* b, float* c, int n, int m, float alpha,
                                       float beta) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n) return;
    c[i * n + j] *= beta;
    for (int k = 0; k < m; k++)
        c[i * n + j] += alpha * a[i * m + k] * b[j * m + k] + alpha * b[i * m + k] * a[j * m + k];
}

extern "C" __global__ void covariance_fp64(const double* __restrict__ data, const double* __restrict__ mean,
                                           double* cov, int rows, int m) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (j >= m || j < i) return;
    double sum = 0;
    for (int r = 0; r < rows; r++) sum += (data[r * m + i] - mean[i]) * (data[r * m + j] - mean[j]);
    cov[i * m + j] = cov[j * m + i] = sum / (rows - 1);
}

extern "C" __global__ void gram_schmidt_project(float* a, const float* q, float* r, int rows, int n, int k) {
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (j <= k || j >= n) return;
    float dot = 0;
    for (int i = 0; i < rows; i++) dot += q[i] * a[i * n + j];
    r[j] = dot;
    for (int i = 0; i < rows; i++) a[i * n + j] -= q[i] * dot;
}
