#pragma once

#include <kernsmith/geometry.hpp>
#include <memory>
#include <string>
#include <vector>

/// How work reaches the profilers that are on.
namespace kernsmith::detail {

class DeviceState;
struct ProfileData;

using Profiles = std::shared_ptr<const std::vector<std::shared_ptr<ProfileData>>>;

/// One call. Times are those of `host_seconds`.
struct ProfileEvent {
  std::string label;
  std::string_view kind;  ///< Static text.
  std::string device;
  /// Its queue on the device, or else its thread on the host.
  std::size_t track = 0;
  bool is_on_device = false;
  double called = 0;
  double start = 0;
  double seconds = 0;
  Work work = {};
  bool bytes_are_guessed = false;
};

double host_seconds();

/// The names of this thread's sections, each with a slash after it.
std::string& open_sections();

/// Whether any profiler is on, and whether one of them times the work.
bool is_profiling();
bool is_timing();

/// Those that time the work.
Profiles timing_profiles();
void switch_profile(const std::shared_ptr<ProfileData>& profile, bool on);

/// Profiles work of this thread while it lives.
class HostWork {
 public:
  HostWork(std::string_view kind, std::string_view label, std::string_view device);
  HostWork(const HostWork&) = delete;
  HostWork& operator=(const HostWork&) = delete;
  ~HostWork();

  void set_kind(std::string_view kind) { event_.kind = kind; }

 private:
  bool is_on_;
  ProfileEvent event_;
};

/// For KERNSMITH_PROFILE. The first throws what Profiler does.
void start_requested_profile();
void finish_requested_profile();

}  // namespace kernsmith::detail
