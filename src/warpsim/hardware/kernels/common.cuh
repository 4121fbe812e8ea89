// Every microbenchmark takes one zeroed buffer and a few counts.

#define KERNEL extern "C" __global__ void
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// Makes a value needed, at the price of one comparison.
template <typename T>
__device__ __forceinline__ void keep(char* data, T value) {
    if (value == T(123456789)) *(T*)data = value;
}

__device__ __forceinline__ unsigned fold(unsigned value) { return value; }
__device__ __forceinline__ unsigned fold(uint4 value) { return value.x ^ value.y ^ value.z ^ value.w; }

__device__ __forceinline__ unsigned cycles_since(unsigned start) { return unsigned(clock()) - start; }
