#include <unistd.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/profile/profile_data.hpp"

namespace kernsmith {
namespace detail {
namespace {

bool is_in_device_memory(const ProfileRow& row) { return row.bytes > 0 && row.kind != "transfer"; }

std::map<std::string, double> bandwidths_of(ProfileData& profile) {
  std::unique_lock lock(profile.mutex);
  const std::set<DeviceState*> devices = profile.devices;
  lock.unlock();
  std::map<std::string, double> bandwidths;
  for (DeviceState* device : devices) {
    if (!device->is_inherited()) bandwidths[device->info.id] = device->stopwatch.bandwidth();
  }
  return bandwidths;
}

void check_ending(const std::string& path) {
  if (!path.ends_with(".txt") && !path.ends_with(".html") && !path.ends_with(".json")) {
    fail<ArgumentError>(
        "cannot write a profile to '{}'; expected table, nvtx, sort=COLUMN, or a file that ends in .txt, .html, .json "
        "or .trace.json",
        path);
  }
}

struct Requested {
  Profiler profiler;
  unsigned generation = fork_generation();
};

std::atomic<Requested*> requested;

}  // namespace

void ProfileData::add(const ProfileEvent& event) {
  const std::lock_guard lock(mutex);
  ProfileRow& row = rows[{event.label, event.kind, event.device}];
  if (row.calls++ == 0) {
    row.label = event.label;
    row.kind = event.kind;
    row.device = event.device;
    row.shortest = event.seconds;
  }
  row.seconds += event.seconds;
  row.shortest = std::min(row.shortest, event.seconds);
  row.longest = std::max(row.longest, event.seconds);
  row.waiting += event.start - event.called;
  row.bytes += event.work.bytes;
  row.flops += event.work.flops;
  row.bytes_are_guessed |= event.bytes_are_guessed;
  if (spans.size() == most_spans) return void(++spans_left_out);
  spans.push_back({&row, static_cast<std::uint32_t>(event.track), event.is_on_device, event.start, event.seconds});
}

void ProfileData::expect(DeviceState& device) {
  const std::lock_guard lock(mutex);
  devices.insert(&device);
}

void ProfileData::complete() {
  std::unique_lock lock(mutex);
  const std::set<DeviceState*> expected = devices;
  lock.unlock();
  for (DeviceState* device : expected) {
    if (!device->is_inherited()) device->stopwatch.complete();
  }
}

void start_requested_profile() {
  const std::string words = environment("KERNSMITH_PROFILE");
  if (words.empty() || words == "0" || requested != nullptr) return;
  try {
    requested = new Requested{Profiler({.report = words == "1" ? "table" : words})};
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("KERNSMITH_PROFILE: {}", error.what());
  }
}

void finish_requested_profile() {
  Requested* request = requested;
  if (request == nullptr || std::exchange(request->generation, ~0U) != fork_generation()) return;
  request->profiler.stop();
  try {
    request->profiler.report();
  } catch (const Error& error) {
    fmt::print(stderr, "kernsmith: the profile is lost: {}\n", error.what());
  }
}

}  // namespace detail

Profiler::Profiler(const ProfilerOptions& options) : data_(std::make_shared<detail::ProfileData>()) {
  const std::vector<std::string_view> words = split(options.report, ",");
  for (const std::string_view word : words) {
    if (word.starts_with("sort=")) {
      std::vector<ProfileRow> none;
      detail::sort_rows(none, data_->sort = word.substr(5));
    } else if (word == "table") {
      data_->reports.emplace_back(word);
    } else if (word != "nvtx") {
      const std::string& path =
          data_->reports.emplace_back(replace_all(std::string(word), "%p", std::to_string(getpid())));
      detail::check_ending(path);
      const OutputFile trial(path);
    }
  }
  data_->times = words.size() != 1 || words[0] != "nvtx";
  if (data_->times && data_->reports.empty()) data_->reports = {"table"};
  resume();
}

Profiler::~Profiler() { stop(); }

void Profiler::stop() { detail::switch_profile(data_, false); }
void Profiler::resume() { detail::switch_profile(data_, true); }

std::vector<ProfileRow> Profiler::rows(std::string_view sort) const {
  data_->complete();
  const std::map<std::string, double> bandwidths = detail::bandwidths_of(*data_);
  std::vector<ProfileRow> all;
  const std::lock_guard lock(data_->mutex);
  for (auto [key, row] : data_->rows) {
    if (row.kind == "section") continue;
    if (detail::is_in_device_memory(row) && row.seconds > 0 && bandwidths.contains(row.device))
      row.bandwidth_share = row.bytes / row.seconds / bandwidths.at(row.device);
    all.push_back(std::move(row));
  }
  detail::sort_rows(all, sort);
  return all;
}

std::string Profiler::table(std::string_view sort) const { return detail::rows_as_table(rows(sort)); }
std::string Profiler::html(std::string_view sort) const { return detail::rows_as_html(rows(sort)); }

std::string Profiler::json(std::string_view sort) const {
  const std::vector<ProfileRow> all = rows(sort);
  return detail::rows_as_json(all, detail::bandwidths_of(*data_));
}

std::string Profiler::trace() const {
  data_->complete();
  const std::lock_guard lock(data_->mutex);
  return detail::spans_as_trace(*data_);
}

void Profiler::save(const std::string& path, std::string_view sort) const {
  detail::check_ending(path);
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  write_file(path, path.ends_with(".txt")                                  ? table(sort)
                   : path.ends_with(".html")                               ? html(sort)
                   : name.ends_with(".trace.json") || name == "trace.json" ? trace()
                                                                           : json(sort));
}

void Profiler::report() const {
  for (const std::string& report : data_->reports) {
    if (report != "table") {
      save(report, data_->sort);
      continue;
    }
    const std::string text = table(data_->sort);
    std::fflush(stdout);
    fmt::print(stderr, "{}", text);
  }
}

}  // namespace kernsmith
