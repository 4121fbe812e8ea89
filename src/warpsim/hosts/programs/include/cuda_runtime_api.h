// CUDA's own header, and after it the names that CUDA 13 retired and that older programs still use.
#pragma once
#pragma GCC system_header
#include_next <cuda_runtime_api.h>

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

#ifdef __cplusplus
extern "C++" {
struct cudaDevicePropWithRetired : cudaDeviceProp {
    int clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled;
    int cooperativeMultiDeviceLaunch, singleToDoublePrecisionPerfRatio;
};

inline cudaError_t cudaGetDeviceProperties(cudaDevicePropWithRetired* p, int device) {
    if (cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(p), device)) return error;
    cudaDeviceGetAttribute(&p->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&p->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&p->computeMode, cudaDevAttrComputeMode, device);
    cudaDeviceGetAttribute(&p->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&p->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    p->cooperativeMultiDeviceLaunch = 0;
    return cudaDeviceGetAttribute(
        &p->singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
}
#define cudaDeviceProp cudaDevicePropWithRetired

inline cudaMemLocation __cudaLocationOf(int device) {
    cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device;
    return location;
}

inline cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(pointer, size, __cudaLocationOf(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, size, advice, __cudaLocationOf(device));
}
}
#endif
