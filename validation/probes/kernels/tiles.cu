// Tiles narrower than a warp: when they stay together, and when each goes on alone.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

#define TILES(name, size, statement)                                     \
    extern "C" __global__ void name(int* data) {                         \
        auto tile = cg::tiled_partition<size>(cg::this_thread_block());  \
        int i = blockIdx.x * blockDim.x + threadIdx.x, v = data[i];      \
        statement;                                                       \
        data[i] = v;                                                     \
    }

TILES(tiles_shuffle, 8, for (int d = 4; d; d /= 2) v += tile.shfl_xor(v, d))
TILES(tiles_sync, 16, tile.sync(); v++)
TILES(tiles_reduce, 16, v = cg::reduce(tile, v, cg::plus<int>()))
TILES(tiles_scan, 4, v = cg::inclusive_scan(tile, v))
TILES(tiles_vote, 8, v = tile.ballot(v & 1) + tile.any(v > 90))
TILES(tiles_match, 16, v = tile.match_any(v & 3))
TILES(tiles_some, 8, if (tile.shfl(v, 0) & 1) v += tile.shfl_down(v, 1) * tile.shfl_up(v, 1))
TILES(tiles_loop, 8, for (int n = tile.shfl(v, 0) & 7; n; n--) v += tile.shfl_xor(v, 1) & 15)
TILES(tiles_halves, 32, v = cg::reduce(cg::binary_partition(tile, v & 1), v, cg::plus<int>()))
TILES(tiles_coalesced, 32, if (v & 1) v = cg::exclusive_scan(cg::coalesced_threads(), v))
