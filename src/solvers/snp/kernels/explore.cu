// A breadth-first search, a batch of transitions at a time. Known configurations are rows of `known`; those of a batch
// are candidates. A slot of the hash table has the number of a known one, or `count` plus that of a candidate. Of equal
// candidates the first wins, so the numbering is that of a search by one thread.
#define KS_EMPTY 0xFFFFFFFFU
#define KS_MOST_CHOICES (1LL << 40)

__device__ __forceinline__ unsigned long long ks_mixed(unsigned long long hash, unsigned cell) {
  return ((hash ^ hash >> 29) + cell + 1) * 0x9E3779B97F4A7C15ULL;
}

// 0 for a configuration that halts.
__global__ void ks_count_choices(KS_SYSTEM_PARAMETERS, long long* choices, const unsigned* known, long long first) {
  const unsigned* state = known + (first + KS_THREAD_INDEX) * KS_CELLS;
  const int stride = 1;
  long long product = 0;
  for (int i = 0; i < size; ++i) {
    int rule = -1;
    const long long count = KS_IS_CLOSED(i) ? 1 : ks_applicable(KS_SYSTEM, i, KS_SPIKES(i), -1, &rule);
    if (count > 0) product = min(max(product, 1LL) * min(count, 1LL << 22), KS_MOST_CHOICES);
  }
  choices[KS_THREAD_INDEX] = product;
}

// `ends` is the running total of the choices from configuration `first` on. A row of `edges` gets the source, 0 for the
// target or -1 if it has too many spikes, and what the outputs get.
__global__ void ks_expand(KS_SYSTEM_PARAMETERS, unsigned* candidates, long long spacing, long long stride,
                          unsigned* hashes, int* edges, int columns, const unsigned* known, long long first,
                          const long long* ends, int sources, long long first_edge) {
  const long long edge = first_edge + KS_THREAD_INDEX;
  int source = 0;
  for (int high = sources - 1; source < high;) {
    const int middle = (source + high) / 2;
    if (ends[middle] > edge) {
      high = middle;
    } else {
      source = middle + 1;
    }
  }
  const unsigned* before = known + (first + source) * KS_CELLS;
  unsigned* state = candidates + KS_THREAD_INDEX * spacing;
  long long choice = edge - (source > 0 ? ends[source - 1] : 0);
  for (int i = 0; i < size; ++i) {
    KS_SPIKES(i) = before[i];
    if (KS_DELAYS) KS_WAIT(i) = before[size + i];
    int rule = -1;
    const int count = KS_IS_CLOSED(i) ? 0 : ks_applicable(KS_SYSTEM, i, before[i], -1, &rule);
    if (count > 1) {
      const long long rest = choice >> 32 == 0 ? (unsigned)choice / (unsigned)count : choice / count;
      ks_applicable(KS_SYSTEM, i, before[i], (int)(choice - rest * count), &rule);
      choice = rest;
    }
    ks_begin_step(KS_SYSTEM, state, stride, i, rule);
  }
  bool overflows = false;
  for (int i = 0; i < size; ++i) overflows |= ks_end_step(KS_SYSTEM, state, stride, i, false);
  edges += KS_THREAD_INDEX * columns;
  edges[0] = (int)(first + source), edges[1] = overflows ? -1 : 0;
  unsigned long long hash = 0;
  for (int i = 0; i < KS_CELLS; ++i) {
    if (i < size && neurons[i].output >= 0)
      edges[2 + neurons[i].output] = overflows ? 0 : KS_SPIKES(i), KS_SPIKES(i) = 0;
    hash = ks_mixed(hash, state[i * stride]);
  }
  hashes[KS_THREAD_INDEX] = (unsigned)(hash >> 32);
}

// Leaves each candidate's slot in `slots`.
__global__ void ks_insert(unsigned* table, unsigned mask, unsigned* slots, const unsigned* candidates,
                          long long spacing, long long stride, const unsigned* hashes, const int* edges, int columns,
                          const unsigned* known, const unsigned* known_hashes, unsigned count, int cells) {
  if (edges[KS_THREAD_INDEX * columns + 1] < 0) return;
  const unsigned* own = candidates + KS_THREAD_INDEX * spacing;
  const unsigned hash = hashes[KS_THREAD_INDEX], number = count + (unsigned)KS_THREAD_INDEX;
  unsigned slot = hash & mask;
  for (;; slot = (slot + 1) & mask) {
    unsigned other = ((volatile unsigned*)table)[slot];
    if (other == KS_EMPTY) other = atomicCAS(table + slot, KS_EMPTY, number);
    if (other == KS_EMPTY) break;
    const bool is_known = other < count;
    if ((is_known ? known_hashes[other] : hashes[other - count]) != hash) continue;
    const unsigned* theirs = is_known ? known + (long long)other * cells : candidates + (other - count) * spacing;
    const long long their_stride = is_known ? 1 : stride;
    unsigned difference = 0;
    for (int i = 0; i < cells; ++i) difference |= own[i * stride] ^ theirs[i * their_stride];
    if (difference != 0) continue;
    if (other > number) atomicMin(table + slot, number);
    break;
  }
  slots[KS_THREAD_INDEX] = slot;
}

// The low half of the running total of `marks` counts new configurations, and the high half those with too many spikes.
__global__ void ks_mark_winners(long long* marks, int* edges, int columns, const unsigned* table, const unsigned* slots,
                                unsigned count) {
  int* target = edges + KS_THREAD_INDEX * columns + 1;
  if (*target == 0) *target = (int)table[slots[KS_THREAD_INDEX]];
  marks[KS_THREAD_INDEX] = *target < 0 ? 1LL << 32 : *target == count + KS_THREAD_INDEX;
}

// Gives the winners their numbers, up to `limit`.
__global__ void ks_commit(unsigned* known, unsigned* known_hashes, int* parents, unsigned* table, int* edges,
                          int columns, const long long* totals, const unsigned* slots, const unsigned* candidates,
                          long long spacing, long long stride, const unsigned* hashes, int count, int limit,
                          int cells) {
  edges += KS_THREAD_INDEX * columns;
  const int winner = edges[1] - count;
  if (winner < 0) return;
  const int number = count + (int)(totals[winner] & 0xFFFFFFFF) - 1;
  edges[1] = number < limit ? number : -1;
  if (winner != KS_THREAD_INDEX || number >= limit) return;
  for (int i = 0; i < cells; ++i) known[(long long)number * cells + i] = candidates[winner * spacing + i * stride];
  known_hashes[number] = hashes[winner], parents[number] = edges[0], table[slots[winner]] = number;
}

__global__ void ks_hash_start(unsigned* known_hashes, const unsigned* known, int cells) {
  unsigned long long hash = 0;
  for (int i = 0; i < cells; ++i) hash = ks_mixed(hash, known[i]);
  known_hashes[KS_THREAD_INDEX] = (unsigned)(hash >> 32);
}

__global__ void ks_rehash(unsigned* table, unsigned mask, const unsigned* known_hashes) {
  unsigned slot = known_hashes[KS_THREAD_INDEX] & mask;
  while (atomicCAS(table + slot, KS_EMPTY, (unsigned)KS_THREAD_INDEX) != KS_EMPTY) slot = (slot + 1) & mask;
}
