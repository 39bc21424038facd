#include "runtime/profile/stopwatch.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/profile/profile_data.hpp"

namespace kernsmith {
namespace detail {
namespace {

constexpr std::size_t most_in_flight = 4096;

struct Range {
  explicit Range(std::string_view label) { backend::push_range(std::string(label).c_str()); }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { backend::pop_range(); }
};

}  // namespace

void Stopwatch::time(Lane& lane, const Command& command, const std::function<void()>& execute) {
  if (!is_profiling()) return execute();
  const Range range(command.label);
  if (!is_timing() || std::holds_alternative<Command::Replay>(command.action)) return execute();
  const Command known = with_known_work(command);
  Profiles profiles = timing_profiles();
  for (const std::shared_ptr<ProfileData>& profile : *profiles) profile->expect(device_);
  ProfileEvent event{.label = open_sections() + std::string(command.label),
                     .kind = kind_of(command.action),
                     .device = device_.info.id,
                     .track = lane.index,
                     .is_on_device = true,
                     .work = known.work,
                     .bytes_are_guessed = known.bytes_are_guessed};
  if (!device_.driver->is_synchronous) return time_on_device(lane, std::move(event), std::move(profiles), execute);
  event.called = event.start = host_seconds();
  execute();
  event.seconds = host_seconds() - event.start;
  for (const std::shared_ptr<ProfileData>& profile : *profiles) profile->add(event);
}

void Stopwatch::time_on_device(Lane& lane, ProfileEvent event, Profiles profiles,
                               const std::function<void()>& execute) {
  // Held throughout, so that no other thread's command comes between the two events.
  const std::lock_guard lock(mutex_);
  if (in_flight_.size() == most_in_flight) collect(most_in_flight / 2);
  if (anchor_ == nullptr || host_seconds() - anchor_->seconds > 1) anchor_ = std::make_shared<Anchor>(take_anchor());
  event.called = host_seconds();
  std::unique_ptr<backend::Event> start = lane.stream->record(true);
  execute();
  in_flight_.push_back({std::move(event), std::move(profiles), anchor_, std::move(start), lane.stream->record(true)});
}

// The host reads its clock after the device, and on a busy host milliseconds after. All that is timed would seem to
// start that much later, so a slow reading is repeated, and the least late one kept.
Stopwatch::Anchor Stopwatch::take_anchor() {
  constexpr double prompt_seconds = 200e-6;
  backend::Stream& stream = own_stream();
  Anchor best{};
  for (int attempt = 0; attempt < 5; ++attempt) {
    const double asked = host_seconds();
    std::unique_ptr<backend::Event> moment = stream.record(true);
    moment->wait();
    const double now = host_seconds();
    if (!best.event || now - best.seconds < moment->seconds_since(*best.event)) best = {std::move(moment), now};
    if (now - asked < prompt_seconds) break;
  }
  return best;
}

backend::Stream& Stopwatch::own_stream() {
  if (own_stream_ == nullptr) own_stream_ = device_.driver->create_stream();
  return *own_stream_;
}

void Stopwatch::collect(std::size_t left) {
  if (in_flight_.size() <= left) return;
  // Seeing a command's end is one more reading of both clocks.
  const InFlight& last = in_flight_[in_flight_.size() - left - 1];
  last.end->wait();
  const double now = host_seconds();
  last.anchor->seconds = std::min(last.anchor->seconds, now - last.end->seconds_since(*last.anchor->event));
  for (; in_flight_.size() > left; in_flight_.pop_front()) {
    auto& [event, profiles, anchor, start, end] = in_flight_.front();
    end->wait();
    event.start = std::max(anchor->seconds + start->seconds_since(*anchor->event), event.called);
    event.seconds = std::max(end->seconds_since(*start), 0.0);
    for (const std::shared_ptr<ProfileData>& profile : *profiles) profile->add(event);
  }
}

void Stopwatch::complete() {
  device_.explaining_faults([&] {
    const std::lock_guard lock(mutex_);
    collect(0);
  });
}

// Below the queues, so that it is neither profiled nor recorded, and leaves nothing in the pool.
double Stopwatch::bandwidth() {
  device_.check_process();
  const std::lock_guard lock(mutex_);
  if (bandwidth_ > 0) return bandwidth_;
  device_.synchronize();
  const DeviceInfo& info = device_.info;
  std::size_t bytes = std::min<std::size_t>({info.is_gpu ? 1U << 30 : 1U << 28, info.memory / 16, info.max_allocation});
  std::array<std::unique_ptr<backend::Memory>, 2> sides;
  for (;; bytes /= 2) {
    sides = {};
    if (bytes < 4096) fail<OutOfMemoryError>("{} has no room to measure its bandwidth", info.id);
    sides = {device_.driver->allocate(bytes), device_.driver->allocate(bytes)};
    if (sides[0] != nullptr && sides[1] != nullptr) break;
  }
  backend::Stream& stream = own_stream();
  constexpr std::byte pattern{0x5a};
  stream.fill({sides[0].get()}, bytes, {&pattern, 1});
  for (int round = 0; round < 4; ++round) {
    const std::unique_ptr<backend::Event> start = stream.record(true);
    stream.copy({sides[1].get()}, {sides[0].get()}, bytes);
    const std::unique_ptr<backend::Event> end = stream.record(true);
    end->wait();
    bandwidth_ = std::max(bandwidth_, 2.0 * static_cast<double>(bytes) / std::max(end->seconds_since(*start), 1e-9));
  }
  return bandwidth_;
}

}  // namespace detail

double copy_bandwidth(const Device& device) { return state_of(device).stopwatch.bandwidth(); }

}  // namespace kernsmith
