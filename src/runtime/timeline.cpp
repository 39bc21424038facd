#include "runtime/timeline.hpp"

#include <algorithm>
#include <kernsmith/interrupt.hpp>
#include <utility>

#include "runtime/waiting.hpp"

namespace kernsmith::detail {
namespace {

bool is_over(Mark mark) { return mark.lane == nullptr || mark.ticket <= mark.lane->completed; }

bool is_over(const Usage& usage) {
  return is_over(usage.writer) &&
         std::all_of(usage.readers.begin(), usage.readers.end(), [](Mark mark) { return is_over(mark); });
}

}  // namespace

Lane& Timeline::acquire(DeviceState& device, backend::Device& driver) {
  const std::lock_guard lock(mutex_);
  for (Lane& lane : lanes_) {
    if (!std::exchange(lane.in_use, true)) return lane;
  }
  has_several_lanes_ = !lanes_.empty();
  return lanes_.emplace_back(Lane{.device = &device, .stream = driver.create_stream(), .index = lanes_.size()});
}

void Timeline::release(Lane& lane) {
  const std::lock_guard lock(mutex_);
  lane.in_use = false;
}

void Timeline::follow(Lane& lane, Mark mark) {
  if (mark.lane == &lane || is_over(mark)) return;
  Lane& other = *mark.lane;
  if (lane.follows.size() <= other.index) lane.follows.resize(other.index + 1);
  if (lane.follows[other.index] >= mark.ticket) return;
  lane.stream->wait(*other.stream->record(false));
  lane.follows[other.index] = other.submitted;
}

void Timeline::before(Lane& lane, const Command& command) {
  if (!has_several_lanes_) return;
  const std::lock_guard lock(mutex_);
  follow(lane, last_unbounded_);
  if (command.touches_everything) {
    for (Lane& other : lanes_) follow(lane, {&other, other.submitted});
  }
  for (const Access& access : command.accesses) {
    follow(lane, access.usage->writer);
    if (!access.writes) continue;
    for (const Mark reader : access.usage->readers) follow(lane, reader);
  }
}

void Timeline::after(Lane& lane, const Command& command) {
  const std::lock_guard lock(mutex_);
  // The ticket is drawn once the command is in the stream, so that any event recorded later covers it.
  const Mark mark{&lane, ++lane.submitted};
  if (command.touches_everything) last_unbounded_ = mark;
  const bool runs_kernels = std::holds_alternative<Command::Launch>(command.action) ||
                            std::holds_alternative<Command::Replay>(command.action);
  if (runs_kernels && last_kernel_ != command.label) last_kernel_ = command.label;
  for (const Access& access : command.accesses) {
    std::vector<Mark>& readers = access.usage->readers;
    if (access.writes) {
      access.usage->writer = mark;
      readers.clear();
    } else if (const auto own =
                   std::find_if(readers.begin(), readers.end(), [&](Mark reader) { return reader.lane == &lane; });
               own != readers.end()) {
      *own = mark;
    } else {
      readers.push_back(mark);
    }
  }
}

void Timeline::synchronize(Lane& lane) {
  std::vector<Retired> finished;  // Destroyed after the lock is let go.
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = lane.submitted;
  const bool is_busy = ticket > lane.completed;
  lock.unlock();
  if (is_busy) await_if_interruptible(*lane.stream);
  lane.stream->synchronize();
  lock.lock();
  lane.completed = std::max(lane.completed, ticket);
  finished = take_finished();
}

std::vector<Timeline::Retired> Timeline::take_finished() {
  const auto done =
      std::partition(retired_.begin(), retired_.end(), [](const Retired& item) { return !is_over(item.usage); });
  std::vector<Retired> finished(std::make_move_iterator(done), std::make_move_iterator(retired_.end()));
  retired_.erase(done, retired_.end());
  return finished;
}

bool Timeline::is_done(Lane& lane) {
  if (const std::optional<bool> known = lane.stream->is_done()) return *known;
  const std::lock_guard lock(mutex_);
  // The first records an event, and the second may find it done.
  catch_up();
  catch_up();
  return lane.completed == lane.submitted;
}

void Timeline::catch_up() {
  for (Lane& lane : lanes_) {
    if (lane.checkpoint != nullptr && !lane.checkpoint->is_done()) continue;
    lane.completed = std::max(lane.completed, lane.checkpoint_ticket);
    lane.checkpoint = lane.submitted > lane.completed ? lane.stream->record(false) : nullptr;
    lane.checkpoint_ticket = lane.submitted;
  }
}

void Timeline::synchronize() {
  for (std::size_t i = 0;; ++i) {
    std::unique_lock lock(mutex_);
    if (i == lanes_.size()) return;
    Lane& lane = lanes_[i];
    lock.unlock();
    synchronize(lane);
  }
}

void Timeline::retire(std::shared_ptr<void> object, Usage usage, std::size_t most) {
  std::vector<Retired> finished;
  std::unique_lock lock(mutex_);
  if (is_over(usage)) return;
  retired_.push_back({std::move(object), std::move(usage)});
  catch_up();
  finished = take_finished();
  const bool crowded = retired_.size() > most;
  lock.unlock();
  const Interrupt::Scope within_a_destructor(nullptr);
  if (crowded) synchronize();
}

std::string Timeline::last_kernel() {
  const std::lock_guard lock(mutex_);
  return last_kernel_;
}

}  // namespace kernsmith::detail
