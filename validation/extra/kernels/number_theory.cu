// Wide and modular integer arithmetic.

typedef unsigned long long u64;

extern "C" __global__ void big_multiply(const unsigned* __restrict__ a, const unsigned* __restrict__ b,
                                        unsigned* product, int count) {
    constexpr int LIMBS = 32;
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned x[LIMBS], r[2 * LIMBS] = {};
#pragma unroll
    for (int i = 0; i < LIMBS; i++) x[i] = a[i * count + t];
#pragma unroll
    for (int i = 0; i < LIMBS; i++) {
        unsigned y = b[i * count + t];
        u64 carry = 0;
#pragma unroll
        for (int j = 0; j < LIMBS; j++) {
            carry += (u64)x[j] * y + r[i + j];
            r[i + j] = carry;
            carry >>= 32;
        }
        r[i + LIMBS] = carry;
    }
#pragma unroll
    for (int i = 0; i < 2 * LIMBS; i++) product[i * count + t] = r[i];
}

extern "C" __global__ void fermat_test(const unsigned* candidates, unsigned* residues) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    u64 n = candidates[i] | 0x80000001u, base = 2, result = 1;
    for (unsigned e = n - 1; e; e >>= 1) {
        if (e & 1) result = result * base % n;
        base = base * base % n;
    }
    residues[i] = result;
}

extern "C" __global__ void collatz_lengths(int* lengths, int first) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    for (u64 n = first + i; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    lengths[i] = steps;
}

// A block sieves 32,768 numbers; each warp takes one prime at a time.
extern "C" __global__ void segmented_sieve(const int* primes, int count, int* survivors, int first) {
    __shared__ unsigned composite[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) composite[i] = 0;
    __syncthreads();
    unsigned low = first + blockIdx.x * 32768;
    for (int k = threadIdx.x / 32; k < count; k += blockDim.x / 32) {
        unsigned p = primes[k];
        for (unsigned m = (p - low % p) % p + threadIdx.x % 32 * p; m < 32768; m += 32 * p)
            atomicOr(&composite[m / 32], 1u << m % 32);
    }
    __syncthreads();
    int n = 0;
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) n += __popc(~composite[i]);
    atomicAdd(&survivors[blockIdx.x], n);
}
