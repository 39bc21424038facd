// @ cooperative_groups
// The block and warp parts of cooperative groups.
namespace cooperative_groups {

// The whole block, or the lanes of `mask` in this thread's warp.
class thread_group {
 public:
  thread_group(unsigned mask, unsigned parent_rank, unsigned parent_size)
      : mask_(mask), parent_rank_(parent_rank), parent_size_(parent_size) {}
  void sync() const { mask_ == 0 ? __syncthreads() : __syncwarp(mask_); }
  unsigned size() const { return mask_ == 0 ? blockDim.x * blockDim.y * blockDim.z : __builtin_popcount(mask_); }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    return mask_ == 0 ? ks_thread_rank() : __builtin_popcount(mask_ & ((1u << ks_lane_index()) - 1));
  }
  unsigned ks_mask() const { return mask_; }

 protected:
  unsigned mask_, parent_rank_, parent_size_;
};

struct thread_block : thread_group {
  thread_block() : thread_group(0, 0, 1) {}
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
 public:
  using thread_group::thread_group;
  unsigned meta_group_rank() const { return parent_rank_ / size(); }
  unsigned meta_group_size() const { return (parent_size_ + size() - 1) / size(); }
  template <class T>
  T shfl(T value, unsigned rank) const {
    unsigned lanes = mask_;
    for (rank %= size(); rank > 0; --rank) lanes &= lanes - 1;
    return ks_shuffle(mask_, value, __builtin_ctz(lanes));
  }
  template <class T>
  T shfl_up(T value, unsigned delta) const {
    return shfl(value, thread_rank() - (thread_rank() >= delta ? delta : 0));
  }
  template <class T>
  T shfl_down(T value, unsigned delta) const {
    return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
  }
  template <class T>
  T shfl_xor(T value, unsigned flipped) const {
    return shfl(value, thread_rank() ^ flipped);
  }
  int any(int predicate) const { return __any_sync(mask_, predicate); }
  int all(int predicate) const { return __all_sync(mask_, predicate); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(mask_, predicate)); }
  template <class T>
  unsigned match_any(T value) const {
    return by_rank(__match_any_sync(mask_, value));
  }

 private:
  unsigned by_rank(unsigned lanes) const {
    unsigned ranks = 0, rank = 0;
    for (unsigned rest = mask_; rest != 0; rest &= rest - 1) ranks |= unsigned((lanes & rest & -rest) != 0) << rank++;
    return ranks;
  }
};

inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads(int line = __builtin_LINE()) { return {__activemask(line), 0, 1}; }
inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) ks_fault("a tile must have 1, 2, 4, 8, 16 or 32 threads");
  return {~0u >> (32 - size) << (ks_lane_index() & -size), parent.thread_rank(), parent.size()};
}

template <unsigned Size, class Parent = void>
struct thread_block_tile : coalesced_group {
  static_assert(Size <= 32, "a tile of more than 32 threads cannot run on cpu");
  thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};
template <unsigned Size>
thread_block_tile<Size> tiled_partition(const thread_group& parent) {
  return tiled_partition(parent, Size);
}

inline void sync(const thread_group& group) { group.sync(); }

#define KS_GROUP_OPERATION(name, ...)                    \
  template <class T>                                     \
  struct name {                                          \
    T operator()(T a, T b) const { return __VA_ARGS__; } \
  };
#define KS_ALL_GROUP_OPERATIONS               \
  KS_GROUP_OPERATION(plus, a + b);            \
  KS_GROUP_OPERATION(less, b < a ? b : a);    \
  KS_GROUP_OPERATION(greater, a < b ? b : a); \
  KS_GROUP_OPERATION(bit_and, a& b);          \
  KS_GROUP_OPERATION(bit_or, a | b);          \
  KS_GROUP_OPERATION(bit_xor, a ^ b)
KS_ALL_GROUP_OPERATIONS;

template <class T, class F>
T reduce(const coalesced_group& group, T value, F combine) {
  return ks_fold(group.ks_mask(), value, combine);
}
template <class T, class F = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, F combine = {}) {
  return ks_fold(group.ks_mask(), value, combine, ks_lane_index());
}
template <class T, class F = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, F combine = {}) {
  const T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T() : before;
}

}  // namespace cooperative_groups
