// Double-precision solvers and forces.

// The Thomas algorithm, a thread to a system with -1 off the diagonal.
extern "C" __global__ void tridiagonal_fp64(double* __restrict__ diagonal, double* __restrict__ x, int systems, int n) {
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = s + systems; i < n * systems; i += systems) {
        double factor = 1 / diagonal[i - systems];
        diagonal[i] -= factor;
        x[i] += factor * x[i - systems];
    }
    double next = 0;
    for (int i = s + (n - 1) * systems; i >= 0; i -= systems) x[i] = next = (x[i] + next) / diagonal[i];
}

extern "C" __global__ void lennard_jones_fp64(const double3* __restrict__ atoms, const int* __restrict__ offsets,
                                              double3* __restrict__ forces, int n, int neighbours) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double3 me = atoms[i], force = {};
    for (int j = 0; j < neighbours; j++) {
        double3 other = atoms[(i + offsets[j * n + i]) % n];
        double x = me.x - other.x, y = me.y - other.y, z = me.z - other.z, squared = x * x + y * y + z * z + 0.5;
        if (squared > 1.2) continue;
        double r2 = 1 / squared, r6 = r2 * r2 * r2, scale = r2 * r6 * (2 * r6 - 1);
        force.x += scale * x, force.y += scale * y, force.z += scale * z;
    }
    forces[i] = force;
}
