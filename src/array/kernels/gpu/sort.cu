// See sort_keys.h. A block has one thread for each digit.
#define KS_TILE (KS_BLOCK * KS_ITEMS)
#define KS_GROUPS (KS_BLOCK / 32)

__global__ void ks_count_digits(long long first, long long length, long long span, long long parts, int shift,
                                const ks_key* keys, unsigned* counts) {
  __shared__ unsigned table[256];
  const long long row = (first + blockIdx.x) / parts, part = first + blockIdx.x - row * parts;
  const ks_key* from = keys + row * length + part * span + threadIdx.x;
  table[threadIdx.x] = 0;
  __syncthreads();
  for (int left = ks_at_most(length - part * span, (int)span) - threadIdx.x; left > 0;
       left -= KS_TILE, from += KS_TILE) {
    ks_key own[KS_ITEMS];
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) own[k] = k * KS_BLOCK < left ? from[k * KS_BLOCK] : 0;
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      if (k * KS_BLOCK < left) atomicAdd(&table[ks_digit(own[k], shift)], 1u);
    }
  }
  __syncthreads();
  counts[(row * 256 + threadIdx.x) * parts + part] = table[threadIdx.x];
}

// A tile is put in order in shared memory, so that the elements with one digit are written together.
__global__ void __launch_bounds__(KS_BLOCK, 2) ks_move_by_digit(KS_PASS_PARAMETERS) {
  __shared__ ks_key tile[KS_TILE];
  __shared__ unsigned short sources[KS_INDEXED ? KS_TILE : 1];
  __shared__ unsigned counters[KS_GROUPS * 256], members[KS_WARPS ? 1 : KS_GROUPS * 256];
  __shared__ long long targets[256];
  const long long row = (first + blockIdx.x) / parts, part = first + blockIdx.x - row * parts;
  const int lane = threadIdx.x % 32, group = threadIdx.x / 32, count = ks_at_most(length - part * span, (int)span);
  long long next = starts[(row * 256 + threadIdx.x) * parts + part];
  for (int g = 0; !KS_WARPS && g < KS_GROUPS; ++g) members[g * 256 + threadIdx.x] = 0;

  for (int done = 0; done < count; done += KS_TILE) {
    const long long start = row * length + part * span + done;
    const int valid = ks_at_most(count - done, KS_TILE), place = group * 32 * KS_ITEMS + lane;
    ks_key own[KS_ITEMS];
    int ranks[KS_ITEMS];
    // The places past the end get the last digit, and so stay past the end.
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k)
      own[k] = place + k * 32 < valid ? keys[start + place + k * 32] : (ks_key)(KS_KIND ? ~KS_SIGN : ~0ull);
#pragma unroll
    for (int g = 0; g < KS_GROUPS; ++g) counters[g * 256 + threadIdx.x] = 0;
    __syncthreads();

    // Each group of 32 counts its digits in order; `peers` are its lanes that hold the same one.
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      const int digit = ks_digit(own[k], shift), at = group * 256 + digit;
#if KS_WARPS
      unsigned peers = ~0u;
#pragma unroll
      for (int bit = 1; bit < 256; bit *= 2) {
        const unsigned votes = __ballot_sync(~0u, digit & bit);
        peers &= digit & bit ? votes : ~votes;
      }
#else
      atomicOr(&members[at], 1u << lane);
      KS_SYNC_WARP();
      const unsigned peers = members[at];
#endif
      ranks[k] = counters[at] + __popc(peers & ((1u << lane) - 1));
      KS_SYNC_WARP();
      if (peers >> lane == 1) {
        counters[at] = ranks[k] + 1;
        if (!KS_WARPS) members[at] = 0;
      }
      KS_SYNC_WARP();
    }
    __syncthreads();

    unsigned total = 0, whole;
#pragma unroll
    for (int g = 0; g < KS_GROUPS; ++g) total += counters[g * 256 + threadIdx.x];
    unsigned before = ks_scan_block(total, KS_BLOCK, &whole);
    targets[threadIdx.x] = next - before;
    next += total;
#pragma unroll
    for (int g = 0; g < KS_GROUPS; ++g) {
      const unsigned some = counters[g * 256 + threadIdx.x];
      counters[g * 256 + threadIdx.x] = before;
      before += some;
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      const int rank = ranks[k] + counters[group * 256 + ks_digit(own[k], shift)];
      tile[rank] = own[k];
      if (KS_INDEXED) sources[rank] = (unsigned short)(place + k * 32);
    }
    __syncthreads();

    ks_index positions[KS_ITEMS];
#pragma unroll
    for (int k = 0; KS_INDEXED && k < KS_ITEMS; ++k) {
      const int rank = k * KS_BLOCK + threadIdx.x;
      if (rank < valid)
        positions[k] = shift == 0 ? (ks_index)(part * span + done + sources[rank]) : indices[start + sources[rank]];
    }
#pragma unroll
    for (int k = 0; k < KS_ITEMS; ++k) {
      const int rank = k * KS_BLOCK + threadIdx.x;
      if (rank >= valid) continue;
      const long long to = targets[ks_digit(tile[rank], shift)] + rank;
      if (!KS_INDEXED || !KS_IS_LAST_PASS) sorted[to] = tile[rank];
      if (KS_INDEXED && !KS_IS_LAST_PASS) ((ks_index*)order)[to] = positions[k];
      if (KS_INDEXED && KS_IS_LAST_PASS) ((long long*)order)[to] = positions[k];
    }
  }
}

// Rows of up to KS_SHORT elements, by a bitonic network on their ranks and positions. Each has `room` places, a power
// of two, and a block takes as many as fit.
__global__ void ks_sort_short(long long first, long long rows, int length, int room, const ks_key* keys, void* result) {
  __shared__ ks_key ranks[KS_SHORT];
  __shared__ unsigned short positions[KS_SHORT];
  const long long first_row = (first + blockIdx.x) * (KS_SHORT / room);
  for (int at = threadIdx.x; at < KS_SHORT; at += KS_BLOCK) {
    const long long row = first_row + at / room;
    const int position = at & (room - 1);
    ranks[at] = row < rows && position < length ? ks_rank_of(keys[row * length + position]) : (ks_key)~0ull;
    positions[at] = (unsigned short)position;
  }
  for (int size = 2; size <= room; size *= 2) {
    for (int reach = size / 2; reach > 0; reach /= 2) {
      __syncthreads();
      for (int pair = threadIdx.x; pair < KS_SHORT / 2; pair += KS_BLOCK) {
        const int low = 2 * pair - (pair & (reach - 1)), high = low ^ (2 * reach == size ? size - 1 : reach);
        const ks_key a = ranks[low], b = ranks[high];
        const unsigned short i = positions[low], j = positions[high];
        if (a > b || (a == b && i > j)) ranks[low] = b, ranks[high] = a, positions[low] = j, positions[high] = i;
      }
    }
  }
  __syncthreads();
  for (int at = threadIdx.x; at < KS_SHORT; at += KS_BLOCK) {
    const long long row = first_row + at / room, to = row * length + (at & (room - 1));
    if (row >= rows || (at & (room - 1)) >= length) continue;
    if (KS_INDEXED) ((long long*)result)[to] = positions[at];
    if (!KS_INDEXED) ((ks_key*)result)[to] = keys[row * length + positions[at]];
  }
}
