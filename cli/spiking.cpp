#include <chrono>
#include <cmath>
#include <kernsmith/solvers/spiking.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

/// Where the samples of the probe at that position go.
struct ProbeFile {
  std::size_t probe;
  std::string path;
};

// A name may itself hold a '=', so the longest that fits is meant.
std::vector<ProbeFile> parse_probe_files(const std::vector<std::string>& words, const spiking::Model& model) {
  const std::vector<spiking::Probe>& probes = model.probes();
  std::vector<ProbeFile> files;
  for (const std::string& word : words) {
    if (probes.empty()) fail<UsageError>("--save: the model has no probes");
    std::optional<std::size_t> named;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (word.starts_with(probes[i].name + "=") && (!named || probes[i].name.size() > probes[*named].name.size()))
        named = i;
    }
    if (named) {
      files.push_back({*named, word.substr(probes[*named].name.size() + 1)});
    } else if (word.ends_with(".npz") && word.find('=') == std::string::npos) {
      for (std::size_t i = 0; i < probes.size(); ++i) files.push_back({i, word});
    } else {
      std::vector<std::string> names;
      for (std::size_t i = 0; i < probes.size() && i < 20; ++i) names.push_back(printable(probes[i].name));
      fail<UsageError>("--save takes PROBE=FILE or FILE.npz, not '{}'; the probes are {}{}", printable(word),
                       join(names, ", "), probes.size() > names.size() ? ", ..." : "");
    }
  }
  return files;
}

std::int64_t steps_to_run(const SpikingFlags& flags, double dt) {
  if (flags.steps && *flags.steps < 0) fail<UsageError>("--steps must not be negative");
  if (!flags.time) return flags.steps.value_or(0);
  if (!(*flags.time >= 0 && *flags.time / dt < 0x1p53))
    fail<UsageError>("--time {} is no number of steps of {} s", *flags.time, dt);
  const std::int64_t steps = std::llround(*flags.time / dt);
  if (steps == 0 && *flags.time > 0) warn(fmt::format("--time {} is less than half a step of {} s", *flags.time, dt));
  return steps;
}

// Returns the seconds that it took, and leaves in `failure` why it ended early.
double run_with_bar(const spiking::Simulation& simulation, std::int64_t steps, std::exception_ptr& failure) {
  ProgressBar bar;
  const StopRequest request;
  try {
    simulation.run(steps, {bar.counter("steps")});
  } catch (const InterruptedError&) {
    failure = std::make_exception_ptr(InterruptedError(fmt::format("interrupted after {} steps", simulation.steps())));
  } catch (const NonFiniteError&) {
    failure = std::current_exception();
  }
  return bar.elapsed();
}

void print_run(const spiking::Simulation& simulation, const std::vector<Array>& samples, double seconds) {
  const spiking::Model& model = simulation.model();
  const auto steps = double(simulation.steps());
  fmt::print("{} in {}, dt = {} s, {} on {}\n", format_count(model.operators().size(), "operator"),
             format_count(simulation.batches().size(), "launch", "es"), model.dt(), name_of(simulation.dtype()),
             simulation.device().id());
  if (steps > 0) {
    fmt::print("{} in {}: {} a step, {:.3g} times real time\n", format_count(simulation.steps(), "step"),
               format_seconds(seconds), format_seconds(seconds / steps), steps * model.dt() / seconds);
  }
  std::vector<std::vector<std::string>> lines{{"probe", "every", "samples"}};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const spiking::Probe& probe = model.probes()[i];
    lines.push_back({printable(probe.name), fmt::format("{:g}", probe.every), format_shape(samples[i].shape())});
  }
  if (!samples.empty()) fmt::print("{}", format_table(lines, 1));
}

Json run_as_json(const spiking::Simulation& simulation, const std::vector<Array>& samples, double seconds,
                 const Json& printed) {
  const spiking::Model& model = simulation.model();
  Json probes = Json::array();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const spiking::Probe& probe = model.probes()[i];
    probes.push_back({{"name", probe.name}, {"every", probe.every}, {"shape", samples[i].shape()}});
    if (printed.contains(probe.name)) probes.back()["values"] = printed[probe.name]["values"];
  }
  return {{"device", simulation.device().id()},
          {"dtype", name_of(simulation.dtype())},
          {"dt", model.dt()},
          {"steps", simulation.steps()},
          {"seconds", seconds},
          {"operators", model.operators().size()},
          {"launches", simulation.batches()},
          {"probes", probes}};
}

}  // namespace

void run_spiking(const SpikingFlags& flags, bool json) {
  if (!flags.saves.empty() && !flags.time && !flags.steps) fail<UsageError>("--save needs --time or --steps");
  const DType dtype = parse_precision(flags.dtype).value_or(DType::Float32);
  const spiking::Model model = spiking::load(flags.file);
  const std::int64_t steps = steps_to_run(flags, model.dt());
  const std::vector<ProbeFile> files = parse_probe_files(flags.saves, model);
  std::vector<Save> saves;
  for (const auto& [probe, path] : files) {
    Shape shape = *model.probes()[probe].shape;
    shape.insert(shape.begin(), 1);
    saves.push_back({model.probes()[probe].name, path, zeros(shape, dtype, Device("cpu"))});
  }
  check_saves(saves);

  const Device device = open_device(flags.device, dtype == DType::Float64);
  const spiking::Simulation simulation(model, {.dtype = dtype, .seed = flags.seed, .device = device});
  std::exception_ptr failure;
  const double seconds = run_with_bar(simulation, steps, failure);

  std::vector<Array> samples;
  samples.reserve(model.probes().size());
  for (std::size_t i = 0; i < model.probes().size(); ++i) samples.push_back(simulation.take_samples(i));
  for (std::size_t i = 0; i < files.size(); ++i) saves[i].array = samples[files[i].probe];
  const Json printed = write_saves(saves, json);
  if (json) {
    print_json(run_as_json(simulation, samples, seconds, printed));
  } else if (std::ranges::find(saves, "-", &Save::path) == saves.end()) {
    print_run(simulation, samples, seconds);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kernsmith::cli
