#pragma once

#include <fmt/core.h>

#include <kernsmith/tuner.hpp>
#include <nlohmann/json.hpp>

namespace kernsmith::cli {

using Json = nlohmann::ordered_json;

inline void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', false, Json::error_handler_t::replace));
}

/// Numbers and truth values as such, and all else as text.
inline Json values_as_json(const Values& values) {
  Json all = Json::object();
  for (const auto& [name, value] : values) {
    all[name] = describe({{"", value}}).substr(1);
    if (const auto* truth = value.get_if<bool>()) all[name] = *truth;
    if (const auto* integer = value.get_if<std::int64_t>()) all[name] = *integer;
    if (const auto* real = value.get_if<double>()) all[name] = *real;
  }
  return all;
}

/// Prints a compiler's warnings, if there are any.
inline void print_log(const std::string& log) {
  if (!log.empty()) fmt::print(stderr, "{}\n", log);
}

}  // namespace kernsmith::cli
