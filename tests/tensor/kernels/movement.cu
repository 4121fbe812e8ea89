// Matrix loads and stores, asynchronous copies and mbarriers. Each kernel is one block of 128 threads, reads
// 4096 random words and writes up to 4096.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
using u32 = unsigned;
using u64 = unsigned long long;

constexpr int THREADS = 128, WORDS = 1024;

#define KERNEL(name) extern "C" __global__ void __launch_bounds__(THREADS) name(const u32* in, u32* out)
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define TILE __shared__ __align__(128) u32 tile[WORDS]; const int t = threadIdx.x

__device__ u32 shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void copy(u32* to, const u32* from) {
    __syncthreads();
    for (int i = 0; i < WORDS; i += THREADS) to[i + threadIdx.x] = from[i + threadIdx.x];
    __syncthreads();
}

KERNEL(load_matrices) {
    TILE;
    copy(tile, in);
    u32 r[16], row = shared(tile + in[t] % (WORDS / 4) * 4);
#define LOAD(r, form)                                                                                         \
    PTX("ldmatrix.sync.aligned.m8n8.x1" form ".shared.b16 {%0}, [%7];"                                        \
        "ldmatrix.sync.aligned.m8n8.x2" form ".shared.b16 {%1, %2}, [%7];"                                    \
        "ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%3, %4, %5, %6}, [%7];"                            \
        : "=&r"((r)[0]), "=&r"((r)[1]), "=&r"((r)[2]), "=&r"((r)[3]), "=&r"((r)[4]), "=&r"((r)[5]), "=&r"((r)[6]) \
        : "r"(row))
    LOAD(r, "");
    LOAD(r + 7, ".trans");
    PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[14]) : "r"(in[t]));
    PTX("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(r[15]) : "l"(tile + 4 * t));
    for (int i = 0; i < 16; i++) out[i * THREADS + t] = r[i];
}

#if __CUDA_ARCH__ >= 800

__device__ void initialise(u64* barrier, int count) {
    if (threadIdx.x == 0) PTX("mbarrier.init.shared.b64 [%0], %1;" : : "r"(shared(barrier)), "r"(count));
    __syncthreads();
}

__device__ u64 arrive(u64* barrier) {
    u64 token;
    PTX("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(shared(barrier)));
    return token;
}

#define POLL(name, form, Type, constraint)                                                                    \
    __device__ u32 name(u64* barrier, Type phase) {                                                           \
        u32 over;                                                                                             \
        PTX("{.reg .pred p; mbarrier." form ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}"                 \
            : "=r"(over) : "r"(shared(barrier)), constraint(phase));                                          \
        return over;                                                                                          \
    }
POLL(is_over, "test_wait", u64, "l")
#if __CUDA_ARCH__ >= 900
POLL(parity_is_over, "try_wait.parity", u32, "r")
#else
POLL(parity_is_over, "test_wait.parity", u32, "r")
#endif

KERNEL(copy_groups) {
    TILE;
    PTX("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" : : "r"(shared(tile + t)), "l"(in + 3 * t));
    PTX("cp.async.ca.shared.global.L2::128B [%0], [%1], 8; cp.async.commit_group;"
        : : "r"(shared(tile + 128 + 2 * t)), "l"(in + in[t] % 512 * 2));
    PTX("cp.async.cg.shared.global [%0], [%1 + 32], 16; cp.async.commit_group;"
        : : "r"(shared(tile + 384 + 4 * (t ^ 5))), "l"(in + 4 * t));
    PTX("cp.async.wait_group 2;" : :);
    out[t] = tile[t];
    PTX("cp.async.wait_all;" : :);
    __syncthreads();
    for (int i = t; i < 896; i += THREADS) out[THREADS + i] = tile[i];
}

KERNEL(copy_zero_fill) {
    TILE;
    copy(tile, in + WORDS);
    u32 bytes = in[t] % 17;
    PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;"
        : : "r"(shared(tile + 4 * t)), "l"(bytes ? in + 4 * t : nullptr), "r"(bytes));
    PTX("cp.async.ca.shared.global [%0], [%1], 8, %2;" : : "r"(shared(tile + 512 + 2 * t)), "l"(in + 2 * t), "r"(bytes % 9));
    PTX("cp.async.ca.shared.global [%0], [%1], 4, 3;" : : "r"(shared(tile + 768 + t)), "l"(in + t));
    PTX("{.reg .pred p; setp.lt.u32 p, %2, 8; cp.async.ca.shared.global [%0], [%1], 4, p;}"
        : : "r"(shared(tile + 896 + t)), "l"(in + t), "r"(bytes));
    PTX("cp.async.wait_all;" : :);
    copy(out, tile);
}

KERNEL(copy_arrival) {
    TILE;
    __shared__ u64 counted, extra;
    initialise(&counted, THREADS), initialise(&extra, THREADS);
    for (int round = 0; round < 3; round++) {
        PTX("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(shared(tile + 4 * t)), "l"(in + 512 * round + 4 * t));
        PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" : : "r"(shared(&counted)));
        while (!parity_is_over(&counted, round % 2)) {}
        out[256 * round + t] = tile[511 - 3 * t];
        PTX("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(shared(tile + 512 + t)), "l"(in + round + t));
        PTX("cp.async.mbarrier.arrive.shared.b64 [%0];" : : "r"(shared(&extra)));
        for (u64 token = arrive(&extra); !is_over(&extra, token);) {}
        out[256 * round + 128 + t] = tile[639 - t];
        __syncthreads();
    }
}

KERNEL(barrier_counts) {
    __shared__ u64 barrier;
    initialise(&barrier, 9);
    if (threadIdx.x) return;
    for (int round = 0; round < 2; round++, out += 16) {
        u64 token, last;
        PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 3;" : "=l"(token) : "r"(shared(&barrier)));
        PTX("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[0]) : "l"(token));
        PTX("mbarrier.arrive_drop.shared.b64 %0, [%1];" : "=l"(token) : "r"(shared(&barrier)));
        out[1] = is_over(&barrier, token);
        PTX("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 1;" : "=l"(token) : "r"(shared(&barrier)));
        PTX("mbarrier.pending_count.b64 %0, %1;" : "=r"(out[2]) : "l"(token));
        for (u32 left = out[2] - 1; left && left < 10; left--) last = arrive(&barrier), out[3 + left] = is_over(&barrier, last);
    }
    PTX("mbarrier.inval.shared.b64 [%0];" : : "r"(shared(&barrier)));
}

// The last warp fills two slots in turn, and the other three empty them.
KERNEL(producer_and_consumers) {
    TILE;
    __shared__ u64 full[2], empty[2];
    for (int slot = 0; slot < 2; slot++) initialise(full + slot, 32), initialise(empty + slot, 96);
    u32 sum = 0;
    for (int step = 0; step < 11; step++) {
        int slot = step % 2, phase = step / 2 % 2;
        if (t >= 96) {
            while (!parity_is_over(empty + slot, phase ^ 1)) {}
            tile[32 * slot + t % 32] = in[32 * step + t];
            arrive(full + slot);
        } else {
            while (!parity_is_over(full + slot, phase)) {}
            sum = 3 * sum + tile[32 * slot + (7 * t + step) % 32];
            arrive(empty + slot);
        }
    }
    out[t] = sum;
}

KERNEL(barrier_for_each_lane) {
    TILE;
    __shared__ u64 barriers[32];
    if (t < 32) PTX("mbarrier.init.shared.b64 [%0], 4;" : : "r"(shared(barriers + t)));
    __syncthreads();
    tile[t] = in[t];
    for (u64 token = arrive(barriers + t % 32); !is_over(barriers + t % 32, token);) {}
    out[t] = tile[(t + 32) % THREADS];
}

KERNEL(library_barrier) {
    TILE;
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (t == 0) init(&barrier, THREADS);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        cuda::memcpy_async(cg::this_thread_block(), tile, in + WORDS * round, cuda::aligned_size_t<16>(4 * WORDS), barrier);
        barrier.arrive_and_wait();
        out[THREADS * round + t] = tile[in[t] % WORDS];
        barrier.arrive_and_wait();
    }
}

KERNEL(library_pipeline) {
    TILE;
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < 5; used++) {
        for (; fetched < 5 && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tile + fetched % 2 * 256, in + 256 * fetched, 1024, pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[THREADS * used + t] = tile[used % 2 * 256 + 255 - t];
        pipeline.consumer_release();
    }
    block.sync();
    cg::memcpy_async(block, tile, in + 1, 4 * WORDS);
    cg::wait(block);
    copy(out + WORDS, tile);
}

#endif
#if __CUDA_ARCH__ >= 900

KERNEL(store_matrices) {
    TILE;
    u32 row = shared(tile + (37 * t + 11) % 128 * 8);
#define STORE(part, form, registers)                                                                          \
    copy(tile, in);                                                                                           \
    PTX("stmatrix.sync.aligned.m8n8" form ".shared.b16 [%0], " registers ";"                                  \
        : : "r"(row), "r"(in[t]), "r"(in[t + 128]), "r"(in[t + 256]), "r"(in[t + 384]));                      \
    __syncthreads();                                                                                          \
    for (int i = 0; i < 4; i++) out[512 * part + 4 * t + i] = tile[8 * t + i]
    STORE(0, ".x1", "{%1}");
    STORE(1, ".x2", "{%1, %2}");
    STORE(2, ".x4", "{%1, %2, %3, %4}");
    STORE(3, ".x1.trans", "{%1}");
    STORE(4, ".x2.trans", "{%1, %2}");
    STORE(5, ".x4.trans", "{%1, %2, %3, %4}");
}

__device__ u32 elect(u32 members, u32* leader) {
    u32 elected;
    PTX("{.reg .pred p; elect.sync %1|p, %2; selp.u32 %0, 1, 0, p;}" : "=r"(elected), "=r"(*leader) : "r"(members));
    return elected;
}

KERNEL(election) {
    const int t = threadIdx.x;
    out[t] = elect(~0u, out + THREADS + t);
    u32 members = __ballot_sync(~0u, in[t] % 4 == 0);
    if (members >> t % 32 & 1) out[2 * THREADS + t] = elect(members, out + 3 * THREADS + t);
}

KERNEL(transaction_counts) {
    __shared__ u64 barrier;
    initialise(&barrier, 4);
    if (threadIdx.x) return;
    u64 token;
    for (int round = 0; round < 3; round++, out += 4) {
        PTX("mbarrier.expect_tx.shared.b64 [%0], %1;" : : "r"(shared(&barrier)), "r"(100 + round));
        PTX("mbarrier.arrive.shared.b64 _, [%0], 3;" : : "r"(shared(&barrier)));
        PTX("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 28;" : "=l"(token) : "r"(shared(&barrier)));
        out[0] = is_over(&barrier, token);
        PTX("mbarrier.complete_tx.shared.b64 [%0], 128;" : : "r"(shared(&barrier)));
        out[1] = is_over(&barrier, token);
        if (round) PTX("mbarrier.complete_tx.shared.b64 [%0], %1;" : : "r"(shared(&barrier)), "r"(round));
        PTX("{.reg .pred p; mbarrier.try_wait.shared.b64 p, [%1], %2, 1000; selp.u32 %0, 1, 0, p;}"
            : "=r"(out[2]) : "r"(shared(&barrier)), "l"(token));
    }
}

KERNEL(bulk_copies) {
    TILE;
    __shared__ u64 barrier;
    initialise(&barrier, 1);
    PTX("fence.mbarrier_init.release.cluster; fence.proxy.async;" : :);
    for (u32 round = 0, leader; round < 3; round++) {
        if (t / 32 == 3 && elect(~0u, &leader)) {
            PTX("cp.async.bulk.prefetch.L2.global [%0], 4096;" : : "l"(in + WORDS * round));
            PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;" : : "r"(shared(&barrier)));
            PTX("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], 4048, [%2];"
                : : "r"(shared(tile)), "l"(in + WORDS * round), "r"(shared(&barrier)));
            PTX("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], 48, [%2];"
                : : "r"(shared(tile + 1012)), "l"(in + 4), "r"(shared(&barrier)));
        }
        while (!parity_is_over(&barrier, round % 2)) {}
        tile[8 * t] += t;
        PTX("fence.proxy.async.shared::cta;" : :);
        __syncthreads();
        if (t == 0)
            PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
                : : "l"(out + WORDS * round), "r"(shared(tile)), "r"(4096 - 16 * round));
        __syncthreads();
    }
    PTX("cp.async.bulk.wait_group 0;" : :);
}

#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// A token is opaque to programs, but compiled code takes it apart.
KERNEL(barrier_tokens) {
    __shared__ u64 barriers[2];
    initialise(barriers, 48), initialise(barriers + 1, 200);
    const int t = threadIdx.x;
    if (t >= 32) return;
    u64 tokens[8];
    for (int round = 0; round < 4; round++) tokens[round] = arrive(barriers + (t % 4 == 0));
    PTX("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], %2;" : "=l"(tokens[4]) : "r"(shared(barriers + 1)), "r"(t));
    PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(tokens[5]) : "r"(shared(barriers + 1)));
    PTX("mbarrier.arrive_drop.shared.b64 %0, [%1];" : "=l"(tokens[6]) : "r"(shared(barriers + 1)));
    tokens[7] = arrive(barriers + 1);
    for (int i = 0; i < 8; i++) out[32 * i + t] = tokens[i] >> 32;  // the card leaves the low word as it was
}

extern "C" __global__ void __launch_bounds__(2 * THREADS, 1) register_handover(const u32* in, u32* out) {
    if (threadIdx.x < THREADS) {
        PTX("setmaxnreg.dec.sync.aligned.u32 24;" : :);
        out[threadIdx.x] = in[threadIdx.x];
    } else {
        PTX("setmaxnreg.inc.sync.aligned.u32 232;" : :);
        out[threadIdx.x] = ~in[threadIdx.x];
    }
}

#endif
