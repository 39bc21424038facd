// @ ks_exchange ks_lane_index __shfl* __syncwarp __activemask __ballot* __any* __all* __match_* __reduce_*
inline unsigned ks_thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
inline int ks_lane_index() { return ks_thread_rank() % 32; }
inline ks_warp_result ks_exchange(unsigned mask, unsigned long long value, int source) {
  const uint3 self = threadIdx;
  const ks_warp_result result = ks_host->exchange(mask, value, source);
  threadIdx = self;
  return result;
}
inline unsigned __activemask(int line = __builtin_LINE()) {
  const uint3 self = threadIdx;
  const unsigned lanes = ks_host->active_lanes(line);
  threadIdx = self;
  return lanes;
}
inline void __syncwarp(unsigned mask = ~0u) { ks_exchange(mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int predicate) { return ks_exchange(mask, predicate != 0, 0).nonzero; }
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

template <class T>
T ks_shuffle(unsigned mask, T value, int source) {
  for (unsigned at = 0; at < sizeof(T); at += 8) {
    const unsigned size = sizeof(T) - at < 8 ? sizeof(T) - at : 8;
    unsigned long long word = 0;
    __builtin_memcpy(&word, (char*)&value + at, size);
    word = ks_exchange(mask, word, source).value;
    __builtin_memcpy((char*)&value + at, &word, size);
  }
  return value;
}
// A lane whose source lies outside its group of `width` keeps its own value.
template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
  return ks_shuffle(mask, value, (ks_lane_index() & -width) | (source & (width - 1)));
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = ks_lane_index();
  return ks_shuffle(mask, value, lane % width >= delta % 32 ? lane - delta % 32 : lane);
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
  const unsigned lane = ks_lane_index();
  return ks_shuffle(mask, value, lane % width + delta % 32 < (unsigned)width ? lane + delta % 32 : lane);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32) {
  const int lane = ks_lane_index(), source = lane ^ (flipped & 31);
  return ks_shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)

// @ __match_*
template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return ks_exchange(mask, ks_bits<unsigned long long>(value), -1).equal;
}
template <class T>
unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {
  const ks_warp_result result = ks_exchange(mask, ks_bits<unsigned long long>(value), -1);
  *all_equal = result.equal == result.lanes;
  return *all_equal ? mask : 0;
}

// @ ks_fold __reduce_*
// Combines the values of the living lanes of `mask` up to `last`, in their order.
template <class T, class F>
T ks_fold(unsigned mask, T value, F combine, int last = 31) {
  unsigned lanes = ks_exchange(mask, 0, 0).lanes;
  T result = ks_shuffle(mask, value, __builtin_ctz(lanes));
  while ((lanes &= lanes - 1) != 0) {
    const T next = ks_shuffle(mask, value, __builtin_ctz(lanes));
    if (__builtin_ctz(lanes) <= last) result = combine(result, next);
  }
  return result;
}
#define KS_REDUCE(name, ...)                                                \
  template <class T>                                                        \
  T name(unsigned mask, T value) {                                          \
    return ks_fold(mask, value, [](T a, T b) -> T { return __VA_ARGS__; }); \
  }
KS_REDUCE(__reduce_add_sync, (unsigned)a + b);
KS_REDUCE(__reduce_min_sync, a < b ? a : b);
KS_REDUCE(__reduce_max_sync, a > b ? a : b);
KS_REDUCE(__reduce_and_sync, a& b);
KS_REDUCE(__reduce_or_sync, a | b);
KS_REDUCE(__reduce_xor_sync, a ^ b);
