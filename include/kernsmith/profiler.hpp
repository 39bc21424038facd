#pragma once

#include <kernsmith/device.hpp>
#include <memory>

namespace kernsmith {

namespace detail {
struct ProfileData;
}

/// The totals of all work with one label, kind and device.
struct ProfileRow {
  std::string label;  ///< After those of its sections and plans, with slashes between.
  std::string kind;   ///< "kernel", "library", "copy", "transfer", "compile", "cached" or "host".
  std::string device;
  std::uint64_t calls = 0;
  double seconds = 0;  ///< On the device; for the last three kinds, on the host.
  double shortest = 0;
  double longest = 0;
  double waiting = 0;  ///< Seconds between the call and the start on the device.
  double bytes = 0;
  double flops = 0;
  bool bytes_are_guessed = false;  ///< Some launch declared none, so its arrays' sizes were taken.
  double bandwidth_share = 0;      ///< Its rate over `copy_bandwidth`; 0 for work that is not in the device's memory.
};

struct ProfilerOptions {
  /// What `report` writes, with commas between: "table" for standard error, files as for `save`, and "sort=COLUMN".
  /// In a file's name, %p is the process's number. "nvtx" alone times nothing, and only marks ranges.
  std::string report = "table";
};

/// Times the work of all threads and devices from its creation on. Safe from several threads.
class Profiler {
 public:
  /// Throws ArgumentError for a word that is not known, and FileError for a folder that is missing.
  explicit Profiler(const ProfilerOptions& options = {});
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  void stop();
  void resume();

  /// These wait for the work so far. A column is label, calls, time, mean, waiting, bandwidth, flops or share.
  std::vector<ProfileRow> rows(std::string_view sort = "time") const;
  std::string table(std::string_view sort = "time") const;
  std::string json(std::string_view sort = "time") const;
  /// A page whose table sorts by a click.
  std::string html(std::string_view sort = "time") const;
  /// The first million calls in Chrome's trace format, which Perfetto opens.
  std::string trace() const;

  /// By the ending: .txt, .html, .trace.json or .json.
  void save(const std::string& path, std::string_view sort = "time") const;
  void report() const;

 private:
  std::shared_ptr<detail::ProfileData> data_;
};

/// While it lives, its name goes before the labels of this thread's work, and is a range in traces and for NVTX.
/// It costs next to nothing unless a profiler is on or a plan is recorded.
class Section {
 public:
  explicit Section(std::string_view name);
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;
  ~Section();

 private:
  std::size_t outer_length_ = std::string::npos;
  double start_ = 0;
};

/// Bytes read plus written per second in a large copy on the device. Measured at the first call.
double copy_bandwidth(const Device& device = Device::best());

}  // namespace kernsmith
