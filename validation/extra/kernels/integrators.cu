// Many small differential and transcendental equations, one for each thread.

extern "C" __global__ void hodgkin_huxley(double4* cells, const double* currents, int steps, float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double v = cells[i].x - 65, m = cells[i].y, h = cells[i].z, n = cells[i].w;
    for (int s = 0; s < steps; s++) {
        m += dt * (0.1 * (v + 40) / (1 - exp(-(v + 40) / 10)) * (1 - m) - 4 * exp(-(v + 65) / 18) * m);
        h += dt * (0.07 * exp(-(v + 65) / 20) * (1 - h) - h / (1 + exp(-(v + 35) / 10)));
        n += dt * (0.01 * (v + 55) / (1 - exp(-(v + 55) / 10)) * (1 - n) - 0.125 * exp(-(v + 65) / 80) * n);
        v += dt * (currents[i] - 120 * pow(m, 3.0) * h * (v - 50) - 36 * pow(n, 4.0) * (v + 77) - 0.3 * (v + 54.4));
    }
    cells[i] = {v + 65, m, h, n};
}

// Runge-Kutta steps of 40 variables, under a register limit that makes them spill.
extern "C" __global__ void __launch_bounds__(256, 3) lorenz96_spilling(float* states, int count, int steps, float dt) {
    constexpr int N = 40;
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    float x[N], y[N], k[N], sum[N];
#pragma unroll
    for (int i = 0; i < N; i++) x[i] = states[i * count + t];
    for (int s = 0; s < steps; s++) {
#pragma unroll
        for (int i = 0; i < N; i++) y[i] = sum[i] = x[i];
#pragma unroll
        for (int stage = 0; stage < 4; stage++) {
#pragma unroll
            for (int i = 0; i < N; i++) k[i] = (y[(i + 1) % N] - y[(i + N - 2) % N]) * y[(i + N - 1) % N] - y[i] + 8;
#pragma unroll
            for (int i = 0; i < N; i++) {
                sum[i] += dt * (stage % 3 ? 1.0f / 3 : 1.0f / 6) * k[i];
                y[i] = x[i] + dt * (stage < 2 ? 0.5f : 1) * k[i];
            }
        }
#pragma unroll
        for (int i = 0; i < N; i++) x[i] = sum[i];
    }
#pragma unroll
    for (int i = 0; i < N; i++) states[i * count + t] = x[i];
}

extern "C" __global__ void kepler_newton(const double* mean, const double* eccentricity, double* anomaly, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double m = mean[i], e = eccentricity[i], x = e > 0.8 ? 3.14159 : m;
    for (int k = 0; k < 30; k++) {
        double step = (x - e * sin(x) - m) / (1 - e * cos(x));
        x -= step;
        if (fabs(step) < 1e-12) break;
    }
    anomaly[i] = 2 * atan2(sqrt(1 + e) * sin(x / 2), sqrt(1 - e) * cos(x / 2));
}
