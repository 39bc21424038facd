#pragma once

#include <kernsmith/array.hpp>

#include "array/node.hpp"

namespace kernsmith::detail {

/// How many bins can be counted at full speed.
std::int64_t quick_bins(const Device& device);

/// How often the integer expression `bin` has each value below `bins`, as int64. Two numbers follow: one that is not 0
/// if any value was outside, and how many of the quick bins it takes to hold all of those that are used.
Array count_bins(const NodePtr& bin, std::int64_t bins, const Device& device);

}  // namespace kernsmith::detail
