#pragma once

#include <cstdint>
#include <functional>

namespace kernsmith {

/// Called now and then by long work, on its thread, and at its end. For work that can end early, `total` is the most
/// that it may take. What the function throws ends the work.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

}  // namespace kernsmith
