#pragma once

#include <functional>
#include <kernsmith/device.hpp>
#include <kernsmith/dtype.hpp>
#include <kernsmith/progress.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kernsmith::ode {

enum class Method {
  /// Each run moves between Explicit and Stiff as it needs. A model with noise takes EulerMaruyama.
  Auto,
  Explicit,  ///< Tsitouras' pair of orders 5 and 4.
  Stiff,     ///< The Rosenbrock method Rodas5P.
  Gillespie,
  EulerMaruyama,
};

/// From "auto", "explicit", "stiff", "gillespie" or "euler_maruyama". Throws ArgumentError.
Method parse_method(std::string_view name);

/// `steps` + 1 times from `start` to `until`. Throws ArgumentError.
std::vector<double> even_times(double until, std::int64_t steps, double start = 0);

/// Processes that share a sweep, as MPI's ranks do. Each makes the same call; rank 0 writes the files and gets the
/// result. Messages between two ranks must arrive in order.
struct Team {
  int rank = 0;
  int size = 1;
  std::function<void(int to, std::string_view message)> send = {};
  std::function<std::string(int from)> receive = {};
};

struct Options {
  /// When values are wanted. They must not fall, or lie before `start`. At most 10 million.
  std::vector<double> times = {};
  /// What is wanted. For a species, S is its amount and [S] its concentration. By default `Model::default_selection`.
  std::vector<std::string> select = {};
  /// The time of the initial values.
  double start = 0;
  Method method = Method::Auto;
  DType dtype = DType::Float64;
  /// Of one step. By default 1e-6, and 1e-4 in float32.
  std::optional<double> rtol = {};
  /// By default 1e-12, or 1e-8 in float32, times the run's largest initial value if that is below 1. For a species in a
  /// compartment smaller than 1 it applies to the concentration.
  std::optional<double> atol = {};
  /// The longest step. EulerMaruyama needs it. Where a model mentions the time, by default a hundredth of the whole.
  std::optional<double> dt = {};
  /// A run that needs more fails. By default a million, and a billion for the methods with noise.
  std::optional<std::int64_t> max_steps = {};
  /// Of random sweeps, noise, and the order of events that tie.
  std::uint64_t seed = 0;

  /// Times by selection, row after row, with NaN where nothing was measured. Each run gets its distance to these.
  std::vector<double> data = {};
  /// What each difference is divided by: in the same layout, or one for each of the selection, or one for all.
  std::vector<double> sigma = {};
  /// Each run gets its Result::summaries.
  bool summaries = false;
  /// The result gets Statistics over the runs.
  bool statistics = false;
  /// False leaves the values out of the result, as `save` does.
  bool keep_values = true;
  /// False leaves out all else that there is for each run, as `save_runs` does.
  bool keep_runs = true;

  /// The values go here as they come: a .npy, or a table (.csv, .tsv, .txt) with a header. "-" prints a table.
  std::string save = {};
  /// A table with a row for each run, which is then not in the result: what it set, its status, steps, distance and
  /// summaries.
  std::string save_runs = {};
  /// Records how far the sweep is, and resumes from there if the file exists. The result then has only counts and
  /// statistics.
  std::string checkpoint = {};
  /// The most runs at a time; by default it suits the device. No result depends on it.
  std::optional<std::int64_t> batch = {};
  Team team = {};
  /// By default the best that has the precision.
  std::optional<Device> device = {};
  /// In runs.
  Progress progress = {};
};

}  // namespace kernsmith::ode
