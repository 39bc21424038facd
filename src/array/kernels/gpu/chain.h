// Passes totals between the blocks of a line, so that a scan reads its input only once.
//
// Each block posts its total on level 0 of a board, and the last of every 32 on a level posts theirs on the next. What
// comes before a block is then at most 31 entries of each level. No block waits for a chain longer than the levels, and
// the order of the additions does not depend on timing. A word of an entry carries its own flag, so no fence is needed.
#if KS_WARPS
#define KS_LEVELS (KS_BLOCK / 32 - 1)

__device__ inline volatile unsigned long long* ks_entry(unsigned long long* board, long long parts, int level,
                                                        long long index) {
  return board + (index + (level == 0 ? 0 : parts + (level - 1) * (parts >> 5))) * KS_WORDS;
}

// The total of the entries before `index` among its 32. The whole warp calls this.
__device__ inline ks_total ks_earlier_entries(unsigned long long* board, long long parts, int level, long long index) {
  const int lane = threadIdx.x % 32;
  if (index % 32 == 0) return ks_neutral();
  ks_words both;
  both.total = ks_neutral();
  const volatile unsigned long long* entry = ks_entry(board, parts, level, index - index % 32 + lane);
  for (bool waiting = lane < index % 32; waiting;) {
    waiting = false;
#pragma unroll
    for (int k = 0; k < KS_WORDS; ++k) {
      const unsigned long long word = entry[k];
      both.words[k] = (unsigned)word;
      waiting |= word >> 32 == 0;
    }
  }
  return ks_from_lane(ks_scan_warp(both.total), 31);
}

// Posts the total of the block that has `part`, and returns that of all before it.
__device__ inline ks_total ks_look_back(unsigned long long* board, long long parts, long long part, ks_total total) {
  __shared__ ks_total earlier[KS_LEVELS];
  if (threadIdx.x < 32) {
#pragma unroll 1
    for (int level = 0;; ++level, part /= 32) {
      ks_words both;
      both.total = total;
#pragma unroll
      for (int k = 0; k < KS_WORDS; ++k) {
        if (threadIdx.x == 0) ks_entry(board, parts, level, part)[k] = 1ull << 32 | both.words[k];
      }
      if (part % 32 != 31) break;
      total = ks_combine(ks_earlier_entries(board, parts, level, part), total);
    }
  } else {
    const int level = threadIdx.x / 32 - 1;
    total = ks_earlier_entries(board, parts, level, part >> 5 * level);
    if (threadIdx.x % 32 == 0) earlier[level] = total;
  }
  __syncthreads();
  total = ks_neutral();
#pragma unroll
  for (int level = KS_LEVELS - 1; level >= 0; --level) total = ks_combine(total, earlier[level]);
  return total;
}
#endif
