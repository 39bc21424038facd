#pragma once

#include <array>
#include <kernsmith/array.hpp>
#include <map>

namespace kernsmith::ode {

/// How a run ended. Codes are only ever appended.
enum class Status : std::int32_t {
  Ok,
  NotFinite,
  StepTooSmall,
  TooManySteps,
  EndlessEvents,
  ConstraintBroken,
  NegativeRate,
  BadCount,
};

/// Such as "not_finite", and a sentence on what it means.
std::string_view name_of(Status status);
std::string_view meaning_of(Status status);

/// Of one run over the times of the result.
constexpr std::array<std::string_view, 6> summary_names{"min", "max", "mean", "std", "final", "peak_time"};

/// Over the runs that did not fail. Each is times by selection, row after row.
struct Statistics {
  static constexpr std::array<double, 5> levels{0.05, 0.25, 0.5, 0.75, 0.95};

  std::vector<double> mean = {};
  std::vector<double> stddev = {};  ///< With the divisor n - 1.
  std::vector<double> min = {};
  std::vector<double> max = {};
  /// At `levels`, from `sampled` runs that are spread over the sweep: up to 1,000.
  std::array<std::vector<double>, 5> quantiles = {};
  std::int64_t sampled = 0;
};

/// The arrays have the runs on their first axis. They lie on the device if they fit there, and otherwise on `cpu`.
struct Result {
  std::vector<double> times = {};
  std::vector<std::string> selection = {};
  std::vector<std::string> swept = {};  ///< The table's columns, the grid's axes and the draws.
  std::int64_t runs = 0;
  std::map<Status, std::int64_t> counts = {};
  std::int64_t resumed = 0;  ///< The runs that a checkpoint already had.

  std::optional<Array> values = {};     ///< Runs by times by selection. NaN from where a run failed.
  std::optional<Array> status = {};     ///< A Status, as int32.
  std::optional<Array> steps = {};      ///< Those tried, as int64.
  std::optional<Array> inputs = {};     ///< Runs by `swept`.
  std::optional<Array> distances = {};  ///< The root of the summed squares. NaN for a run that failed.
  std::optional<Array> summaries = {};  ///< Runs by `summary_names` by selection. NaN for a run that failed.
  std::optional<Statistics> statistics = {};

  std::int64_t failures() const { return runs - (counts.contains(Status::Ok) ? counts.at(Status::Ok) : 0); }
  /// How many runs failed, and why; empty if none did.
  std::string describe_failures() const;

  /// An SVG file with a panel for each of the selection: the median, and bands for half and nine tenths of the runs.
  /// Throws ArgumentError if there are no statistics.
  std::string plot(const std::string& title = {}) const;
};

}  // namespace kernsmith::ode
