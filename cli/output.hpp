#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace kernsmith::cli {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// Prints a compiler's warnings, if there are any.
inline void print_log(const std::string& log) {
  if (!log.empty()) fmt::print(stderr, "{}\n", log);
}

}  // namespace kernsmith::cli
