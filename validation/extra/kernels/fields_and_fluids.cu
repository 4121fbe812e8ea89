// Electromagnetic fields, shallow water and advection.

extern "C" __global__ void fdtd_magnetic(const float* __restrict__ ex, const float* __restrict__ ey,
                                         const float* __restrict__ ez, float* hx, float* hy, float* hz, int n,
                                         float k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
    int i = (z * n + y) * n + x, plane = n * n;
    hx[i] += k * (ey[i + plane] - ey[i] - ez[i + n] + ez[i]);
    hy[i] += k * (ez[i + 1] - ez[i] - ex[i + plane] + ex[i]);
    hz[i] += k * (ex[i + n] - ex[i] - ey[i + 1] + ey[i]);
}

struct Water {
    double h, hu, hv;
};

__device__ Water flux(Water l, Water r, double nx, double ny) {
    double ul = (l.hu * nx + l.hv * ny) / l.h, ur = (r.hu * nx + r.hv * ny) / r.h;
    double speed = fmax(fabs(ul) + sqrt(9.81 * l.h), fabs(ur) + sqrt(9.81 * r.h)), p = 4.905 * (l.h * l.h + r.h * r.h);
    return {0.5 * (l.h * ul + r.h * ur - speed * (r.h - l.h)),
            0.5 * (l.hu * ul + r.hu * ur + p * nx - speed * (r.hu - l.hu)),
            0.5 * (l.hv * ul + r.hv * ur + p * ny - speed * (r.hv - l.hv))};
}

extern "C" __global__ void shallow_water_fp64(const Water* in, Water* out, int n, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x < 1 || y < 1 || x > n - 2 || y > n - 2) return;
    Water c = in[i], w = flux(in[i - 1], c, 1, 0), e = flux(c, in[i + 1], 1, 0);
    Water s = flux(in[i - n], c, 0, 1), t = flux(c, in[i + n], 0, 1);
    out[i] = {c.h - dt * (e.h - w.h + t.h - s.h), c.hu - dt * (e.hu - w.hu + t.hu - s.hu),
              c.hv - dt * (e.hv - w.hv + t.hv - s.hv)};
}

extern "C" __global__ void advect_velocity(const float2* __restrict__ in, float2* out, int n, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float2 v = in[y * n + x];
    float px = fminf(fmaxf(x - dt * v.x, 0), n - 1.5f), py = fminf(fmaxf(y - dt * v.y, 0), n - 1.5f);
    float s = px - floorf(px), t = py - floorf(py);
    const float2* p = in + (int)py * n + (int)px;
    out[y * n + x] = {(1 - t) * ((1 - s) * p[0].x + s * p[1].x) + t * ((1 - s) * p[n].x + s * p[n + 1].x),
                      (1 - t) * ((1 - s) * p[0].y + s * p[1].y) + t * ((1 - s) * p[n].y + s * p[n + 1].y)};
}
