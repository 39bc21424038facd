#pragma once

#include <fmt/core.h>

#include <kernsmith/error.hpp>
#include <string>

namespace kernsmith {

/// Throws an E with a formatted message.
template <class E, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(fmt::format(format, std::forward<Args>(args)...));
}

/// Passes `message` to the warning handler.
void warn(const std::string& message);

/// The system's text for an errno value.
std::string errno_text(int code);

}  // namespace kernsmith
