#pragma once

#include <string_view>

#include "solvers/snp/counts.hpp"

namespace kernsmith::snp::detail {

struct Rule {
  Counts guard;
  std::int64_t consumed = 0;
  std::int64_t produced = 0;
  std::int64_t delay = 0;
};

/// These throw ArgumentError, with a message that goes after the rule's place.
Rule parse_rule(std::string_view text);
/// A number or an expression.
Counts parse_guard(std::string_view text);

}  // namespace kernsmith::snp::detail
