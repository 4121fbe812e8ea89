// An ordinary program. Try: warpsim profile examples/program.cu --gpu t4 -- 100
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

int main(int argc, char** argv) {
    const int n = 4096, launches = argc > 1 ? atoi(argv[1]) : 10;
    std::vector<float> host(n, 1.0f);
    float *x, *y, milliseconds;
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&y, n * sizeof(float));
    cudaMemcpy(x, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(y, 0, n * sizeof(float));

    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    for (int i = 0; i < launches; ++i) saxpy<<<n / 256, 256>>>(n, 2.0f, x, y);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);

    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    cudaMemcpy(host.data(), y, n * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%s: y = %g after %.3f us\n", gpu.name, host[n - 1], 1000 * milliseconds);
    return host[n - 1] == 2.0f * launches ? EXIT_SUCCESS : EXIT_FAILURE;
}
