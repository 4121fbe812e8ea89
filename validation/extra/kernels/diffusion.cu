// Heat and diffusion on two-dimensional grids.

// Several time steps in one shared tile, whose valid part shrinks by a cell each step.
extern "C" __global__ void chip_temperature(const float* power, const float* in, float* out, int n, int steps) {
    __shared__ float t[2][16][16];
    int tx = threadIdx.x, ty = threadIdx.y, inner = 16 - 2 * steps;
    int x = blockIdx.x * inner + tx - steps, y = blockIdx.y * inner + ty - steps;
    int at = min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1);
    float heat = power[at], v = t[0][ty][tx] = in[at];
    bool valid = true;
    for (int s = 0; s < steps; s++) {
        __syncthreads();
        valid = tx > s && ty > s && tx < 15 - s && ty < 15 - s;
        if (valid) {
            auto old = t[s & 1];
            v += 0.1f * (heat + old[ty - 1][tx] + old[ty + 1][tx] + old[ty][tx - 1] + old[ty][tx + 1] - 4 * v +
                         (80 - v) * 0.01f);
            t[~s & 1][ty][tx] = v;
        }
    }
    if (valid && x < n && y < n) out[at] = v;
}

extern "C" __global__ void speckle_coefficients(const float* image, float* north, float* south, float* west,
                                                float* east, float* coefficient, int n, float q0) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % n, y = i / n;
    float c = image[i];
    float dn = image[y ? i - n : i] - c, ds = image[y < n - 1 ? i + n : i] - c;
    float dw = image[x ? i - 1 : i] - c, de = image[x < n - 1 ? i + 1 : i] - c;
    float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (c * c), laplacian = (dn + ds + dw + de) / c;
    float scale = 1 + 0.25 * laplacian, q = (0.5 * gradient - laplacian * laplacian / 16) / (scale * scale);
    north[i] = dn, south[i] = ds, west[i] = dw, east[i] = de;
    coefficient[i] = __saturatef(1.0 / (1.0 + (q - q0) / (q0 * (1 + q0))));
}

extern "C" __global__ void red_black_sor(double* u, const double* f, int n, int colour, float omega) {
    int y = blockIdx.y * blockDim.y + threadIdx.y, x = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + ((y + colour) & 1);
    if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
    int i = y * n + x;
    u[i] += omega * (0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - f[i]) - u[i]);
}
