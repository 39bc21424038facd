#pragma once

#include <kernsmith/math.hpp>
#include <kernsmith/plan.hpp>
#include <kernsmith/reductions.hpp>

namespace kernsmith::detail {

/// For a check of values that would wait for the device. If a plan is being recorded, this returns true, and makes its
/// runs end in an ArgumentError if any element of `bad` was true in a step.
inline bool checks_in_plan(const Array& bad, std::string message) {
  if (!Plan::is_recording()) return false;
  Array(Plan::alarm([message = std::move(message)](std::int64_t) { return message; })) |= any(bad);
  return true;
}

}  // namespace kernsmith::detail
