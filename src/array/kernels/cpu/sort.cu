// See sort_keys.h.
__global__ void ks_count_digits(long long first, long long length, long long span, long long parts, int shift,
                                const ks_key* keys, unsigned* counts) {
  const long long row = (first + blockIdx.x) / parts, part = first + blockIdx.x - row * parts;
  const ks_key* from = keys + row * length + part * span;
  // Four tables, so that equal digits in a row do not wait for each other.
  unsigned tables[4 * 256];
  for (int at = 0; at < 4 * 256; ++at) tables[at] = 0;
  for (int k = 0, count = ks_at_most(length - part * span, (int)span); k < count; ++k)
    ++tables[(k & 3) * 256 + ks_digit(from[k], shift)];
  for (int digit = 0; digit < 256; ++digit)
    counts[(row * 256 + digit) * parts + part] =
        tables[digit] + tables[256 + digit] + tables[512 + digit] + tables[768 + digit];
}

__global__ void ks_move_by_digit(KS_PASS_PARAMETERS) {
  const long long row = (first + blockIdx.x) / parts, part = first + blockIdx.x - row * parts,
                  start = row * length + part * span;
  long long next[256];
  for (int digit = 0; digit < 256; ++digit) next[digit] = starts[(row * 256 + digit) * parts + part];
  for (int k = 0, count = ks_at_most(length - part * span, (int)span); k < count; ++k) {
    const ks_key key = keys[start + k];
    const long long to = next[ks_digit(key, shift)]++;
    if (!KS_INDEXED || !KS_IS_LAST_PASS) sorted[to] = key;
    if (!KS_INDEXED) continue;
    const ks_index position = shift == 0 ? (ks_index)(part * span + k) : indices[start + k];
    if (KS_IS_LAST_PASS) ((long long*)order)[to] = position;
    if (!KS_IS_LAST_PASS) ((ks_index*)order)[to] = position;
  }
}

// Rows of up to KS_SHORT elements, by merging. A block takes as many as would fit if each had `room` places.
__global__ void ks_sort_short(long long first, long long rows, int length, int room, const ks_key* keys, void* result) {
  ks_key ranks[KS_SHORT];
  unsigned short positions[2 * KS_SHORT];
  for (long long row = (first + blockIdx.x) * (KS_SHORT / room), end = row + ks_at_most(rows - row, KS_SHORT / room);
       row < end; ++row) {
    for (int k = 0; k < length; ++k) ranks[k] = ks_rank_of(keys[row * length + k]), positions[k] = (unsigned short)k;
    int from = 0;
    for (int size = 1; size < length; size *= 2, from ^= KS_SHORT) {
      for (int begin = 0; begin < length; begin += 2 * size) {
        const int middle = ks_at_most(begin + size, length), last = ks_at_most(middle + size, length);
        for (int to = begin, a = begin, b = middle; to < last; ++to) {
          const bool second = a == middle || (b < last && ranks[positions[from + b]] < ranks[positions[from + a]]);
          positions[(from ^ KS_SHORT) + to] = positions[from + (second ? b : a)];
          a += !second;
          b += second;
        }
      }
    }
    for (int k = 0; k < length; ++k) {
      if (KS_INDEXED) ((long long*)result)[row * length + k] = positions[from + k];
      if (!KS_INDEXED) ((ks_key*)result)[row * length + k] = keys[row * length + positions[from + k]];
    }
  }
}
