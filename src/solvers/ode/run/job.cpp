#include "solvers/ode/run/job.hpp"

#include <algorithm>
#include <cmath>

#include "base/archive.hpp"
#include "base/errors.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace kernsmith::ode {
namespace {

constexpr std::int64_t most_times = 10'000'000, most_cells = 1 << 28;

void check_times(const Options& options) {
  const std::vector<double>& times = options.times;
  if (times.empty()) fail<ArgumentError>("no times are given");
  if (std::ssize(times) > most_times) fail<ArgumentError>("there are more than {} times", most_times);
  const double most = options.dtype == DType::Float32 ? 1e37 : 1e300;
  double before = options.start;
  if (!(std::abs(before) < most)) fail<ArgumentError>("the start is {}", before);
  for (const double time : times) {
    if (!(std::abs(time) < most)) fail<ArgumentError>("one of the times is {}", time);
    if (time < before) fail<ArgumentError>("the times must rise from the start, but {} follows {}", time, before);
    before = time;
  }
}

Method method_for(const System& system, const Options& options) {
  const bool has_noise = !system.noises.empty();
  const Method method = options.method == Method::Auto && has_noise ? Method::EulerMaruyama : options.method;
  if (has_noise && method != Method::EulerMaruyama)
    fail<ArgumentError>("the model has noise terms, which only euler_maruyama simulates");
  if (method == Method::EulerMaruyama && !options.dt) fail<ArgumentError>("euler_maruyama needs its step, dt");
  if (method == Method::Gillespie && options.dtype != DType::Float64)
    fail<ArgumentError>("gillespie needs float64, since float32 cannot add its short waits to the time");
  if (options.dt && !(*options.dt > 0)) fail<ArgumentError>("dt must be above 0, not {}", *options.dt);
  return method;
}

std::vector<double> weights_of(const Options& options, std::size_t selected) {
  const std::vector<double>&data = options.data, &sigma = options.sigma;
  if (data.empty() && !sigma.empty()) fail<ArgumentError>("there is a sigma, but no data");
  if (!data.empty() && data.size() != options.times.size() * selected) {
    fail<ArgumentError>("the data has {}, but there are {} and {} selected", format_count(data.size(), "number"),
                        format_count(options.times.size(), "time"), selected);
  }
  if (sigma.size() > 1 && sigma.size() != selected && sigma.size() != data.size())
    fail<ArgumentError>("sigma has {} numbers; give 1, {} or {}", sigma.size(), selected, data.size());
  std::vector<double> weights(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (std::isnan(data[i])) continue;
    const double scale = sigma.empty() ? 1 : sigma[i % sigma.size()];
    if (!(scale > 0)) fail<ArgumentError>("sigma must be above 0, not {}", scale);
    if (std::isinf(data[i])) fail<ArgumentError>("the data has an infinite number");
    weights[i] = 1 / scale;
  }
  if (!data.empty() && std::ranges::count(weights, 0) == std::ssize(weights))
    fail<ArgumentError>("all of the data is NaN");
  return weights;
}

// One from each of equal stretches, at an uneven place, so that the period of a grid does not show.
std::vector<std::int64_t> spread_over(std::int64_t runs, std::int64_t count) {
  std::vector<std::int64_t> chosen;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t from = i * runs / count, to = (i + 1) * runs / count;
    std::uint64_t mixed = (i + 1) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
    chosen.push_back(from + static_cast<std::int64_t>(mixed >> 20) % (to - from));
  }
  return chosen;
}

}  // namespace

std::vector<double> even_times(double until, std::int64_t steps, double start) {
  if (steps < 1 || steps >= most_times)
    fail<ArgumentError>("the steps must be from 1 to {}, not {}", most_times - 1, steps);
  if (!std::isfinite(until - start) || until <= start)
    fail<ArgumentError>("the end, {}, must be a time after the start, {}", until, start);
  std::vector<double> times(steps + 1, until);
  for (std::int64_t i = 0; i < steps; ++i) times[i] = start + (until - start) * double(i) / double(steps);
  return times;
}

Method parse_method(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"auto", "explicit", "stiff", "gillespie", "euler_maruyama"};
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    fail<ArgumentError>("there is no method '{:.60}'; there are {}", printable(name), join(names, ", "));
  return static_cast<Method>(found - names.begin());
}

Job::Job(const System& system, const Options& given, const Sweep& runs)
    : options(given),
      sweep(runs),
      inputs(runs),
      request{inputs.names, given.select.empty() ? system.default_selection : given.select, method_for(system, given),
              given.dtype, !given.atol},
      rtol(given.rtol.value_or(given.dtype == DType::Float32 ? 1e-4 : 1e-6)),
      atol(given.atol.value_or(given.dtype == DType::Float32 ? 1e-8 : 1e-12)),
      max_steps(given.max_steps.value_or(request.method >= Method::Gillespie ? 1'000'000'000 : 1'000'000)),
      cells(std::ssize(given.times) * std::ssize(request.selection)) {
  check_times(options);
  if (request.selection.empty()) fail<ArgumentError>("nothing in the model changes, so say what to select");
  if (cells > most_cells) fail<ArgumentError>("one run would have {} values, and at most {} fit", cells, most_cells);
  const double least = options.dtype == DType::Float32 ? 1e-6 : 1e-14;
  if (!(rtol >= least && rtol < 1))
    fail<ArgumentError>("in {} rtol must be at least {} and below 1, not {}", name_of(options.dtype), least, rtol);
  if (!(atol > 0) || std::isinf(atol)) fail<ArgumentError>("atol must be above 0 and finite, not {}", atol);
  if (max_steps < 1) fail<ArgumentError>("max_steps must be at least 1, not {}", max_steps);
  if (options.batch.value_or(1) < 1) fail<ArgumentError>("a batch must have at least 1 run, not {}", *options.batch);
  const Team& team = options.team;
  if (team.rank < 0 || team.rank >= team.size || (team.size > 1 && (!team.send || !team.receive)))
    fail<ArgumentError>("a team needs a rank below its size, and functions to send and receive");
  weights = weights_of(options, request.selection.size());
  if (!options.statistics) return;
  chunk = std::clamp<std::int64_t>(std::min(inputs.runs / 1024, (1 << 24) / cells), 1, 1024);
  sampled = spread_over(inputs.runs, std::min(inputs.runs, std::clamp<std::int64_t>((1 << 23) / cells, 1, 1000)));
}

std::string Job::fingerprint(std::string_view model_text) const {
  ArchiveWriter all({"kernsmith ode job", 1});
  const auto add = [&](const auto&... values) { all(values...); };
  add(std::string(model_text), request.inputs, request.selection, static_cast<int>(request.method),
      std::string(name_of(request.dtype)), request.scales_atol, rtol, atol, options.dt, max_steps, options.seed,
      options.start, options.times, options.data, weights, options.summaries, options.statistics, inputs.columns,
      inputs.numbers, inputs.runs);
  for (const std::string& path : {options.save, options.save_runs})
    add(path.substr(path.size() - std::min<std::size_t>(path.size(), 4)));
  if (sweep.table) {
    const Array& values = sweep.table->values;
    std::string bytes(byte_size(values.dtype(), values.shape()), '\0');
    values.download(bytes.data());
    add(digest({name_of(values.dtype()), bytes}));
  }
  return digest({std::move(all).finish()});
}

}  // namespace kernsmith::ode
