#pragma once

#include <map>
#include <set>

#include "runtime/command.hpp"

namespace kernsmith::detail {

/// Notices array handles from outside a recording that are given other arrays inside it. That happens only once,
/// where the author of `x = x + 1` or of a swap means it to happen in every step.
class Rebinding {
 public:
  /// `frame` lies on this thread's stack, between the caller's variables and those of the recorded function.
  explicit Rebinding(const void* frame);

  /// The handle at `handle` had the array `before`, which lies in `memory`, and now has `after`.
  void note_change(const void* handle, const void* before, const Usage* memory, const void* after);
  /// For handles that are not on the stack: an array from before has lost its last.
  void note_dropped(const Usage* memory) {
    dropped_.insert(memory);
    kept_.push_back(memory->owner.lock());
  }

  /// The memory of the arrays that handles no longer have.
  std::set<const Usage*> abandoned() const;

 private:
  struct Handle {
    const void* first;
    const Usage* memory;
    const void* last;
  };

  std::uintptr_t begin_;
  std::uintptr_t end_;
  std::map<const void*, Handle> handles_;
  std::set<const Usage*> dropped_;
  std::vector<std::shared_ptr<void>> kept_;  ///< So that the pool does not hand that memory to a new array.
};

}  // namespace kernsmith::detail
