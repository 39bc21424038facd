#pragma once

#include <atomic>
#include <mutex>

#include "runtime/command.hpp"

namespace kernsmith::detail {

/// Work that has yet to read some memory, and must do so before that is written.
class Deferred {
 public:
  virtual ~Deferred() = default;
  /// Submits the work, unless that has been done.
  virtual void settle() = 0;
  virtual bool is_settled() const = 0;
};

/// The deferred work of one device. It keeps none of it alive, and holds no lock while any runs.
class DeferredReads {
 public:
  /// Every call is followed by one of `finished`, when the work is settled or dropped.
  void add(const std::shared_ptr<Deferred>& work, std::span<Usage* const> reads);
  void finished() { --open_; }

  /// Settles the work that reads what `command` may write.
  void before(const Command& command) {
    if (open_ != 0) [[unlikely]]
      settle_for(command);
  }
  void settle_readers(Usage& usage) { settle(usage.deferred); }

 private:
  using List = std::vector<std::weak_ptr<Deferred>>;

  void settle_for(const Command& command);
  void settle(List& list);

  std::atomic<std::size_t> open_ = 0;
  std::mutex mutex_;
  List all_;
};

}  // namespace kernsmith::detail
