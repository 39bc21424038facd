#pragma once

#include <functional>
#include <utility>

#include "runtime/observers.hpp"
#include "runtime/plan/rebinding.hpp"
#include "runtime/plan/recorded.hpp"

namespace kernsmith::detail {

class DeviceState;
struct PlanState;

struct HostStep {
  std::string label;
  std::function<void()> action;
};

/// A run of another plan.
struct NestedRun {
  std::shared_ptr<PlanState> plan;
  std::int64_t steps;
  std::optional<View> flag;
};

using Step = std::variant<Recorded, HostStep, NestedRun>;

/// See Plan::alarm.
struct Alarm {
  View code;
  std::function<std::string(std::int64_t)> describe;
};

/// While it lives, it takes the commands of this thread.
class Recording {
 public:
  /// See Rebinding for `frame`.
  Recording(DeviceState& on, PlanState& into, const void* frame);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  static Recording* current() { return is_observed() ? of_this_thread() : nullptr; }

  /// Throws ArgumentError for what cannot be replayed.
  void add(DeviceState& on, const Command& command);
  /// For a step that may write anything.
  void add(Step step);
  /// Keeps work that is put off within this recording apart from the device's own.
  void defer(const std::shared_ptr<Deferred>& work, std::span<Usage* const> reads);
  /// These record the work that is still put off.
  void settle() { settle_before(nullptr); }
  void finish();

  /// The alarm's code, which is 0.
  View add_alarm(std::function<std::string(std::int64_t)> describe);

  /// `label` after the names of the sections that were opened within the recording.
  std::string in_sections(std::string_view label) const;

  /// What the arrays that are made in it know of it.
  struct Origin {
    std::atomic<bool> has_failed = false;
  };
  /// How many recordings have begun, in all threads.
  static std::atomic<std::uint64_t> count;

  const std::uint64_t number = ++count;
  const std::shared_ptr<Origin> origin = std::make_shared<Origin>();
  Rebinding rebinding;
  DeviceState& device;
  PlanState& plan;
  std::vector<Step> steps;
  std::vector<Alarm> alarms;

 private:
  friend class Unrecorded;

  struct PutOff {
    std::weak_ptr<Deferred> work;
    std::vector<Usage*> reads;
  };

  static Recording*& of_this_thread();
  /// With no command, all of it.
  void settle_before(const Command* command);
  void add_upload(const Command& command);

  Recording* const outer_;
  const std::size_t outer_sections_;
  std::vector<PutOff> put_off_;
  bool is_finished_ = false;
};

/// While it lives, this thread's commands run at once.
class Unrecorded {
 public:
  Unrecorded() : paused_(std::exchange(Recording::of_this_thread(), nullptr)) {}
  Unrecorded(const Unrecorded&) = delete;
  Unrecorded& operator=(const Unrecorded&) = delete;
  ~Unrecorded() { Recording::of_this_thread() = paused_; }

 private:
  Recording* paused_;
};

/// For an operation that takes only a number's present value. Throws ArgumentError if a plan would then miss a change.
void refuse_recorded_scalar(const Argument& number, std::string_view operation);

}  // namespace kernsmith::detail
