#include "base/json_text.hpp"

#include <fmt/core.h>

#include <vector>

namespace kernsmith {

std::string json_excess(std::string_view text) {
  // An object that keeps its order searches all its keys for each new one.
  constexpr std::size_t max_depth = 200, max_keys = 1000;
  std::vector<std::size_t> keys;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\';
    } else if (c == '[' || c == '{') {
      if (keys.size() == max_depth) return fmt::format("is nested more than {} deep", max_depth);
      keys.push_back(0);
    } else if ((c == ']' || c == '}') && !keys.empty()) {
      keys.pop_back();
    } else if (c == ':' && !keys.empty() && ++keys.back() > max_keys) {
      return fmt::format("has an object with more than {} keys", max_keys);
    }
  }
  return {};
}

}  // namespace kernsmith
