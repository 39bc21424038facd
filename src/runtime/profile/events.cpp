#include "runtime/profile/events.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "backend/backend.hpp"
#include "runtime/observers.hpp"
#include "runtime/profile/profile_data.hpp"

namespace kernsmith {
namespace detail {
namespace {

struct Switchboard {
  std::mutex mutex;
  std::vector<std::shared_ptr<ProfileData>> all;
  Profiles timing = std::make_shared<Profiles::element_type>();
};

Switchboard& switchboard() {
  static auto* const board = new Switchboard;
  return *board;
}

std::atomic<bool> any_on;
std::atomic<bool> any_timing;

void finish_on_host(ProfileEvent& event) {
  event.track = gettid();
  event.called = event.start;
  event.seconds = host_seconds() - event.start;
  const Profiles profiles = timing_profiles();
  for (const std::shared_ptr<ProfileData>& profile : *profiles) profile->add(event);
}

}  // namespace

double host_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string& open_sections() {
  // Not a plain thread-local, which would be gone before a static object's last launch.
  thread_local std::string* names = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(names, nullptr); }
  };
  if (names == nullptr) names = new std::string;
  [[maybe_unused]] thread_local const Owner owner;
  return *names;
}

bool is_profiling() { return any_on.load(std::memory_order_relaxed); }
bool is_timing() { return any_timing.load(std::memory_order_relaxed); }

Profiles timing_profiles() {
  const std::lock_guard lock(switchboard().mutex);
  return switchboard().timing;
}

void switch_profile(const std::shared_ptr<ProfileData>& profile, bool on) {
  Switchboard& board = switchboard();
  const std::lock_guard lock(board.mutex);
  observers += static_cast<int>(on) - static_cast<int>(std::erase(board.all, profile));
  if (on) board.all.push_back(profile);
  std::vector<std::shared_ptr<ProfileData>> timing = board.all;
  std::erase_if(timing, [](const auto& each) { return !each->times; });
  any_on = !board.all.empty();
  any_timing = !timing.empty();
  board.timing = std::make_shared<Profiles::element_type>(std::move(timing));
}

HostWork::HostWork(std::string_view kind, std::string_view label, std::string_view device) : is_on_(is_profiling()) {
  if (!is_on_) return;
  event_ = {.label = open_sections() + std::string(label),
            .kind = kind,
            .device = std::string(device),
            .start = host_seconds()};
  backend::push_range(std::string(label).c_str());
}

HostWork::~HostWork() {
  if (!is_on_) return;
  backend::pop_range();
  finish_on_host(event_);
}

}  // namespace detail

Section::Section(std::string_view name) {
  if (!detail::is_observed()) return;
  std::string& names = detail::open_sections();
  outer_length_ = names.size();
  names.append(name) += '/';
  if (!detail::is_profiling()) return;
  start_ = detail::host_seconds();
  backend::push_range(std::string(name).c_str());
}

Section::~Section() {
  if (outer_length_ == std::string::npos) return;
  std::string& names = detail::open_sections();
  if (start_ != 0) {
    backend::pop_range();
    detail::ProfileEvent event{.label = names.substr(0, names.size() - 1), .kind = "section", .start = start_};
    detail::finish_on_host(event);
  }
  names.resize(std::min(outer_length_, names.size()));
}

}  // namespace kernsmith
