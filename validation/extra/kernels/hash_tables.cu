// Open addressing and Bloom filters. Sizes are powers of two, and zero marks an empty slot.

__device__ __forceinline__ unsigned scramble(unsigned key) {
  key = (key ^ key >> 16) * 0x85ebca6bu;
  key = (key ^ key >> 13) * 0xc2b2ae35u;
  return key ^ key >> 16;
}

// The larger key keeps a slot and the smaller moves on, so the table does not depend on the order of arrival.
extern "C" __global__ void hash_insert(const unsigned* __restrict__ keys, unsigned* table, int mask) {
  unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned slot = scramble(key); key; slot++) {
    unsigned old = atomicMax(&table[slot & mask], key);
    if (old == key) break;
    key = min(old, key);
  }
}

extern "C" __global__ void hash_probe(const unsigned* __restrict__ keys, const unsigned* __restrict__ table, int* __restrict__ slots, int mask) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned key = keys[i], slot = scramble(key) & mask;
  while (table[slot] && table[slot] != key) slot = (slot + 1) & mask;
  slots[i] = slot;
}

extern "C" __global__ void bloom_insert(const unsigned* __restrict__ keys, unsigned* filter, int mask) {
  unsigned hash = keys[blockIdx.x * blockDim.x + threadIdx.x];
  for (int j = 0; j < 4; j++) {
    hash = scramble(hash + j);
    atomicOr(&filter[hash >> 5 & mask], 1u << (hash & 31));
  }
}
