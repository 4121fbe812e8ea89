// Answers occupancy questions on standard input with the toolkit's own calculator.
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
    int capability, sm_threads, sm_shared_kb, threads, registers, shared_bytes, barriers;
    while (scanf("%d %d %d %d %d %d %d", &capability, &sm_threads, &sm_shared_kb, &threads, &registers, &shared_bytes,
                 &barriers) == 7) {
        cudaOccDeviceProp device;
        device.computeMajor = capability / 10;
        device.computeMinor = capability % 10;
        device.maxThreadsPerBlock = 1024;
        device.maxThreadsPerMultiprocessor = sm_threads;
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.warpSize = 32;
        device.numSms = 1;
        device.sharedMemPerBlock = 48 * 1024;
        device.sharedMemPerMultiprocessor = sm_shared_kb * 1024;
        device.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
        device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;

        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = 1024;
        kernel.numRegs = registers;
        kernel.numBlockBarriers = barriers;
        kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        kernel.maxDynamicSharedSizeBytes = shared_bytes;

        cudaOccDeviceState state;
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared_bytes)) return 1;
        printf("%d %u\n", result.activeBlocksPerMultiprocessor, result.limitingFactors);
    }
}
