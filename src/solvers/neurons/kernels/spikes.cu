// A group's spikes are a row of words for each 32 steps, with a word for each cell and a bit for each step.

// Sends those under `mask` in one row, whose bit 0 is the step `base`, along their synapses into the ring.
// A team of threads looks at `reach` sources, and shares the synapses of each that spiked.
__global__ void ks_send(const unsigned* __restrict__ spikes, unsigned mask, int base, int count, int reach, int team,
                        const int* __restrict__ starts, const unsigned* __restrict__ places,
                        const int* __restrict__ delays, unsigned* ring, int depth, int width) {
  const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x, first = index / team * reach;
  for (long long source = first; source < first + reach && source < count; ++source) {
    for (unsigned bits = spikes[source] & mask; bits != 0; bits &= bits - 1) {
      const unsigned step = base + __ffs(bits) - 1;
      for (long long k = starts[source] + index % team; k < starts[source + 1]; k += team)
        atomicOr(ring + (long long)((step + delays[k]) % depth) * width + places[k] / 32, 1u << places[k] % 32);
    }
  }
}

// Lists those of `count` cells from `first` on, in any order, as far as there is room. `found` counts them all.
__global__ void ks_list(const unsigned* spikes, int rows, int size, int first, int count, int base, int reach,
                        unsigned long long* keys, unsigned room, unsigned* found) {
  const long long from = ((long long)blockIdx.x * blockDim.x + threadIdx.x) * reach;
  const long long to = from + reach < count ? from + reach : count;
  unsigned own = 0;
  for (int row = 0; row < rows; ++row) {
    for (long long cell = from; cell < to; ++cell) own += __popc(spikes[(long long)row * size + first + cell]);
  }
  if (own == 0) return;
  unsigned at = atomicAdd(found, own);
  if (at + own > room) return;
  for (int row = 0; row < rows; ++row) {
    for (long long cell = from; cell < to; ++cell) {
      for (unsigned bits = spikes[(long long)row * size + first + cell]; bits != 0; bits &= bits - 1)
        keys[at++] = (unsigned long long)(base + 32 * row + __ffs(bits) - 1) << 32 | cell;
    }
  }
}
