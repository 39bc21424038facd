#include "base/errors.hpp"

#include <cstdio>
#include <mutex>
#include <system_error>
#include <utility>

namespace kernsmith {
namespace {

struct Warnings {
  std::mutex mutex;
  WarningHandler handler;
};

// Never destroyed: static objects may warn while the process exits.
Warnings& warnings() {
  static auto* const state = new Warnings;
  return *state;
}

}  // namespace

WarningHandler set_warning_handler(WarningHandler handler) {
  const std::lock_guard lock(warnings().mutex);
  return std::exchange(warnings().handler, std::move(handler));
}

void warn(const std::string& message) {
  std::unique_lock lock(warnings().mutex);
  const WarningHandler handler = warnings().handler;
  lock.unlock();
  if (handler) {
    handler(message);
  } else {
    std::fprintf(stderr, "kernsmith: warning: %s\n", message.c_str());
  }
}

std::string errno_text(int code) { return std::generic_category().message(code); }

}  // namespace kernsmith
