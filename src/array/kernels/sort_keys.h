// An element is sorted as its bits, a ks_key. KS_KIND is 0 for unsigned numbers, 1 for signed and 2 for floating ones,
// whose infinity has the bits KS_INFINITY. A position within a row is a ks_index, and is wanted if KS_INDEXED.
#define KS_SIGN ((ks_key)((ks_key)1 << (8 * sizeof(ks_key) - 1)))

// An unsigned number with the same order. Both zeros are equal, and so are all NaNs, which come last.
__device__ inline ks_key ks_rank_of(ks_key key) {
#if KS_KIND == 2
  const ks_key magnitude = key & (ks_key)~KS_SIGN;
  return magnitude > (ks_key)KS_INFINITY ? (ks_key)~0ull
                                         : (ks_key)(key & KS_SIGN ? KS_SIGN - magnitude : KS_SIGN + magnitude);
#else
  return KS_KIND == 1 ? (ks_key)(key ^ KS_SIGN) : key;
#endif
}

__device__ inline int ks_digit(ks_key key, int shift) { return (int)(ks_rank_of(key) >> shift) & 255; }
__device__ inline int ks_at_most(long long count, int most) { return count < most ? (int)count : most; }

// Long rows are sorted by one byte at a time, from the lowest. Each is cut into `parts` parts of `span`, one for each
// block. ks_count_digits fills a table by row, digit and part; its running total is where ks_move_by_digit puts each.
// The first pass makes the positions up, and the last writes them as int64 and no keys.
#define KS_PASS_PARAMETERS                                                                                         \
  long long first, long long length, long long span, long long parts, int shift, const unsigned long long *starts, \
      const ks_key *__restrict__ keys, ks_key *__restrict__ sorted, const ks_index *__restrict__ indices,          \
      void *__restrict__ order
#define KS_IS_LAST_PASS (shift >= 8 * (int)sizeof(ks_key) - 8)
