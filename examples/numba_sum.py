"""A Numba kernel with warp shuffles and shared memory."""

import numpy as np
from numba import cuda

import warpsim


@cuda.jit
def block_sums(x, sums):
    warp_sums = cuda.shared.array(8, np.float32)
    i, thread = cuda.grid(1), cuda.threadIdx.x
    total = x[i] if i < x.size else np.float32(0)
    for distance in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, distance)
    if cuda.laneid == 0:
        warp_sums[thread // 32] = total
    cuda.syncthreads()
    if thread == 0:
        for warp in range(1, 8):
            total += warp_sums[warp]
        sums[cuda.blockIdx.x] = total


x = np.random.default_rng(0).random(64 * 256, np.float32)
sums = np.zeros(64, np.float32)
with warpsim.device("t4") as gpu:
    block_sums[64, 256](x, sums)

np.testing.assert_allclose(sums, x.reshape(64, 256).sum(axis=1), rtol=1e-5)
print(gpu.reports[-1])
