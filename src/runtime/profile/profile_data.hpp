#pragma once

#include <kernsmith/profiler.hpp>
#include <map>
#include <mutex>
#include <set>

#include "runtime/profile/events.hpp"

namespace kernsmith::detail {

/// What is behind a Profiler.
struct ProfileData {
  /// A call in the trace.
  struct Span {
    const ProfileRow* row;
    std::uint32_t track;
    bool is_on_device;
    double start;
    double seconds;
  };

  static constexpr std::size_t most_spans = 1'000'000;

  void add(const ProfileEvent& event);
  /// Says that events of `device` are to come.
  void expect(DeviceState& device);
  /// Waits for those.
  void complete();

  // What the options ask for.
  bool times = false;
  std::vector<std::string> reports;
  std::string sort = "time";

  const double began = host_seconds();
  std::mutex mutex;
  std::set<DeviceState*> devices;
  std::map<std::tuple<std::string, std::string_view, std::string>, ProfileRow> rows;
  std::vector<Span> spans;
  std::uint64_t spans_left_out = 0;
};

/// These are in reports.cpp. The first throws ArgumentError if there is no such column.
void sort_rows(std::vector<ProfileRow>& rows, std::string_view column);
std::string rows_as_table(const std::vector<ProfileRow>& rows);
std::string rows_as_html(const std::vector<ProfileRow>& rows);
std::string rows_as_json(const std::vector<ProfileRow>& rows, const std::map<std::string, double>& bandwidths);
std::string spans_as_trace(const ProfileData& profile);

}  // namespace kernsmith::detail
