// What is the same for every type.

// @ where
__device__ inline T F(where)(unsigned char condition, T a, T b) { return condition ? a : b; }

// @ count_before count_up_to
// A binary search in `count` ascending elements. NaN comes last.
__device__ inline unsigned char F(precedes)(T a, T b);
#define KS_SEARCH(name, is_before)                                                \
  __device__ inline long long F(name)(const T* table, T value, long long count) { \
    long long low = 0;                                                            \
    while (count > 0) {                                                           \
      const long long middle = count / 2;                                         \
      const T entry = table[low + middle];                                        \
      low += is_before ? middle + 1 : 0;                                          \
      count = is_before ? count - middle - 1 : middle;                            \
    }                                                                             \
    return low;                                                                   \
  }
KS_SEARCH(count_before, F(precedes)(entry, value));
KS_SEARCH(count_up_to, !F(precedes)(value, entry));
