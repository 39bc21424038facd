#include "base/errors.hpp"

#include <cstdio>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

namespace kernsmith {
namespace {

constexpr std::size_t most_remembered = 1000;

struct Warnings {
  std::mutex mutex;
  WarningHandler handler;
  std::set<std::string> printed;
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
  // A series of files would otherwise repeat one warning for each.
  std::set<std::string>& printed = warnings().printed;
  if (printed.size() == most_remembered) printed.clear();
  if (!handler && !printed.insert(message).second) return;
  lock.unlock();
  if (handler) {
    handler(message);
  } else {
    std::fprintf(stderr, "kernsmith: warning: %s\n", message.c_str());
  }
}

std::string errno_text(int code) { return std::generic_category().message(code); }

}  // namespace kernsmith
