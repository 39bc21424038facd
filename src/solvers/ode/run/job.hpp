#pragma once

#include <kernsmith/solvers/ode/sweep.hpp>

#include "solvers/ode/code/problem.hpp"

namespace kernsmith::ode {

/// The most names that a sweep sets. Each is looked for among all of the model's.
constexpr std::size_t max_inputs = 10'000;

/// A sweep as ks_fill_inputs reads it.
struct InputPlan {
  std::vector<std::string> names;  ///< Those that are swept come first.
  std::size_t swept = 0;
  std::vector<std::int64_t> columns;
  std::vector<double> numbers;
  std::int64_t runs = 1;
  std::int64_t runs_per_row = 1;
  bool is_single = true;  ///< Nothing is swept or repeated.

  /// Throws ArgumentError.
  explicit InputPlan(const Sweep& sweep);
};

/// One call of `simulate`, checked and with its defaults filled in.
struct Job {
  const Options& options;
  const Sweep& sweep;
  InputPlan inputs;
  Request request;
  double rtol, atol;
  std::int64_t max_steps;
  std::int64_t cells;           ///< Values of one run.
  std::vector<double> weights;  ///< Of `options.data`; 0 where it is NaN.
  /// Statistics are summed in chunks of this many runs, so that batches do not change their rounding.
  std::int64_t chunk = 1;
  /// The runs from which quantiles are taken, in rising order.
  std::vector<std::int64_t> sampled;

  /// Throws ArgumentError.
  Job(const System& system, const Options& given, const Sweep& runs);

  std::int64_t runs() const { return inputs.runs; }
  bool keeps_runs() const { return options.keep_runs && options.save_runs.empty() && options.checkpoint.empty(); }
  bool keeps_values() const { return options.keep_values && options.save.empty() && options.checkpoint.empty(); }

  /// Changes with whatever would change the results, apart from the device.
  std::string fingerprint(std::string_view model_text) const;
};

}  // namespace kernsmith::ode
