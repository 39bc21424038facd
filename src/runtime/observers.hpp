#pragma once

#include <atomic>

namespace kernsmith::detail {

/// How many profilers are on and plans are being recorded, in all threads. While it is 0, work pays only for reading
/// it.
extern std::atomic<int> observers;

inline bool is_observed() { return observers.load(std::memory_order_relaxed) != 0; }

}  // namespace kernsmith::detail
