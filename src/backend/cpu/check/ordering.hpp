#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace kernsmith::backend::cpu {

/// Who made an access, when and where. All zeros is none.
struct Stamp {
  std::uint32_t block;  ///< From 1.
  std::uint32_t thread;
  std::uint32_t clock;
  std::uint32_t site;
};

/// Which earlier accesses are sure to be over, on any GPU, when the running thread acts. Blocks run one after the
/// other.
class Ordering {
 public:
  void begin_block(std::uint32_t number, unsigned threads) {
    block = number;
    clock_ = barrier_ = acquired_ = 0;
    has_acquired_ = false;
    known_.clear();
    threads_ = threads;
  }

  Stamp stamp(std::uint32_t site) const { return {block, thread, clock_, site}; }

  /// By the running thread, since the last barrier.
  bool is_just_before(const Stamp& earlier) const {
    return earlier.block == block && earlier.thread == thread && earlier.clock >= barrier_;
  }

  bool is_over(const Stamp& earlier) const {
    if (earlier.block == 0) return true;
    if (earlier.block == block) {
      if (earlier.thread == thread || earlier.clock < barrier_) return true;
      if (earlier.thread / 32 == thread / 32 && !known_.empty() && earlier.clock < known_[thread][earlier.thread % 32])
        return true;
    }
    return has_acquired_ && is_published(earlier);
  }

  /// All threads of the block have come to a barrier.
  void pass_barrier() { barrier_ = ++clock_; }
  /// These lanes of the running thread's warp have come to a warp operation.
  void join_lanes(unsigned lanes);
  void fence() { fences_[block] = ++clock_; }
  /// The running thread reads what another may have set to say that its work is done.
  void acquire() {
    if (fences_.empty()) return;
    const auto own = fences_.find(block);
    has_acquired_ = true;
    acquired_ = own == fences_.end() ? 0 : own->second;
  }

  std::uint32_t block = 0;
  std::uint32_t thread = 0;

 private:
  // Which flag passed between the two is not followed, so this errs towards silence.
  bool is_published(const Stamp& earlier) const {
    const auto fence = fences_.find(earlier.block);
    return fence != fences_.end() && earlier.clock < (earlier.block == block ? acquired_ : fence->second);
  }

  unsigned threads_ = 0;
  std::uint32_t clock_ = 0;  ///< Ticks at each barrier, warp operation and fence of the block.
  std::uint32_t barrier_ = 0;
  bool has_acquired_ = false;
  std::uint32_t acquired_ = 0;  ///< The block's last fence before its last acquiring.
  /// For each thread and each lane of its warp, the time before which that lane's accesses are over.
  std::vector<std::array<std::uint32_t, 32>> known_;
  std::unordered_map<std::uint32_t, std::uint32_t> fences_;  ///< The time of each block's last.
};

inline void Ordering::join_lanes(unsigned lanes) {
  known_.resize((threads_ + 31) / 32 * 32);
  const unsigned first = thread / 32 * 32;
  std::array<std::uint32_t, 32> joined{};
  ++clock_;
  for (unsigned lane = 0; lane < 32; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    for (unsigned other = 0; other < 32; ++other) joined[other] = std::max(joined[other], known_[first + lane][other]);
    joined[lane] = clock_;
  }
  for (unsigned lane = 0; lane < 32; ++lane) {
    if ((lanes >> lane & 1) != 0) known_[first + lane] = joined;
  }
}

}  // namespace kernsmith::backend::cpu
