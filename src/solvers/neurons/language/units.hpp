#pragma once

#include <kernsmith/solvers/neurons/quantity.hpp>
#include <string_view>

namespace kernsmith::neurons {

constexpr Dimension no_dimension{}, time_dimension{0, 0, 1};

/// Of a times b to the `power`.
Dimension combine(const Dimension& a, const Dimension& b, double power = 1);
bool is_same(const Dimension& a, const Dimension& b);

/// Throws ArgumentError unless they are the same. `what` has the first.
void require_dimension(const Dimension& found, const Dimension& wanted, std::string_view what);

/// The next number of the stream that `seed` starts.
std::uint64_t next_key();

}  // namespace kernsmith::neurons
