#pragma once

#include <cstdint>

namespace kernsmith {

/// How many steps cover `count`.
constexpr std::int64_t divide_up(std::int64_t count, std::int64_t step) { return count / step + (count % step != 0); }

}  // namespace kernsmith
