#pragma once

#include <string>
#include <string_view>

namespace kernsmith {

constexpr std::size_t max_json_bytes = std::size_t{256} << 20;

/// Why JSON is beyond the limits on nesting and on keys, such as "is nested more than 200 deep"; empty if it is not.
/// It is asked before parsing, since the parser's own hook takes quadratic time on a list of objects.
std::string json_excess(std::string_view text);

}  // namespace kernsmith
