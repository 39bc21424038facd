#pragma once

#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>

#include "runtime/plan/recording.hpp"

namespace kernsmith::detail {

/// For a check of values that would wait for the device. If a plan is being recorded, this returns true, and makes its
/// runs end in an ArgumentError if any element of `bad` was true in a step.
inline bool checks_in_plan(const Array& bad, std::string message) {
  Recording* recording = Recording::current();
  if (recording != nullptr) Array(recording->add_alarm(std::move(message))) |= any(bad);
  return recording != nullptr;
}

}  // namespace kernsmith::detail
