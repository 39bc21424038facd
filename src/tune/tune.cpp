#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/profile/events.hpp"
#include "tune/contest.hpp"
#include "tune/worker/job.hpp"

namespace kernsmith {
namespace {

void check_options(const Tunable& tunable, const TuneOptions& options) {
  const auto check = [](std::string_view name, double value, bool is_good, std::string_view expected) {
    if (!is_good) fail<ArgumentError>("the {} is {}; expected {}", name, value, expected);
  };
  const double budget = options.budget.value_or(1);
  check("budget", budget, budget > 0, "seconds above 0");
  check("timeout", options.timeout, options.timeout > 0, "seconds above 0");
  for (const double tolerance : {options.rtol.value_or(0), options.atol.value_or(0)})
    check("tolerance", tolerance, tolerance >= 0 && tolerance < 1e30, "a number from 0");
  check("count of jobs", options.jobs, options.jobs >= 0 && options.jobs <= 256, "at most 256");
  if (tunable.options.check || tunable.options.debug)
    fail<ArgumentError>("a kernel that is checked or debugged is too slow to be tuned");
  if (detail::Recording::current() != nullptr) fail<ArgumentError>("a plan cannot record a tuning");
}

Device device_for(const TuneOptions& options, std::span<const Argument> arguments) {
  if (options.device) return *options.device;
  for (const Argument& argument : arguments) {
    if (argument.kind() == Argument::Kind::View) return argument.as_view().device();
  }
  return Device::best();
}

void check_outputs(const TuneOptions& options, const detail::Outline& outline, const detail::ProblemSize& size) {
  for (const auto& [name, view] : options.expected) {
    const auto has_name = [&wanted = name](const detail::SizeEntry& entry) {
      return entry.name == wanted && !entry.dtype.empty();
    };
    const auto array = std::find_if(size.begin(), size.end(), has_name);
    if (array == size.end())
      fail<ArgumentError>("a result is expected for '{}', which is not an array of '{}'", name, outline.kernel);
    if (array->dtype != name_of(view.dtype()) ||
        byte_size(view.dtype(), array->extents) != byte_size(view.dtype(), view.shape())) {
      fail<ArgumentError>("'{}' is {} with shape {}, and what is expected of it is {} with shape {}", name,
                          array->dtype, format_shape(array->extents), name_of(view.dtype()),
                          format_shape(view.shape()));
    }
  }
  for (const std::string& name : options.ignore) {
    if (std::count(outline.parameters.begin(), outline.parameters.end(), name) +
            std::count(outline.variables.begin(), outline.variables.end(), name) ==
        0)
      fail<ArgumentError>("cannot ignore '{}', which is neither a parameter of '{}' nor a variable", name,
                          outline.kernel);
  }
}

void warn_of_a_lone_reference(const Tuning& tuning, const Values& reference) {
  const auto count = [&](Trial::Outcome outcome) {
    return std::count_if(tuning.trials.begin(), tuning.trials.end(),
                         [&](const Trial& trial) { return trial.outcome == outcome; });
  };
  if (count(Trial::Outcome::Wrong) <= count(Trial::Outcome::Ok) || reference.empty()) return;
  warn(
      fmt::format("most candidates differ from the reference {}. If that is the wrong one, name another or give the "
                  "expected results",
                  describe(reference)));
}

}  // namespace

Program sample_program(const Tunable& tunable, const TuneOptions& options, const Device& device) {
  std::optional<Program> sample;
  detail::Space(tunable, options).try_some([&](const Values& values) {
    sample.emplace(tunable.source, detail::options_with(tunable, values));
    sample->compile(device.id(), tunable.kernel.find('<') != std::string::npos ? tunable.kernel : "");
  });
  return *sample;
}

Tuning tune(const Tunable& given, const TuneOptions& options, std::span<const Argument> arguments) {
  const double start = detail::host_seconds();
  check_options(given, options);
  const detail::Space space(given, options);
  const detail::LaunchFormulas formulas(given);
  detail::Outline outline;
  space.try_some([&](const Values& values) { outline = detail::outline_of(given, values); });
  for (const std::string& name : outline.unused_values)
    warn(fmt::format("the value '{}' is used neither in the source nor in the geometry", name));
  Tunable tunable = given;
  tunable.kernel = outline.kernel;

  const Device device = device_for(options, arguments);
  const detail::ProblemSize size = detail::size_of_problem(outline, arguments);
  const Values integers = detail::integers_of(size);
  const Values& fixed = tunable.options.values;
  const std::vector<std::size_t> numbers = space.candidates(integers);
  const Values first = space.values(numbers[0]);
  formulas.check_names({&first, &fixed, &integers});
  check_outputs(options, outline, size);

  const TemporaryFolder folder;
  detail::Ledger ledger(
      {.kernel = outline.kernel,
       .source = outline.fingerprint,
       .device = detail::device_key(device),
       .size = size,
       .launch = Tunable{.threads = given.threads,
                         .grid = given.grid,
                         .block = given.block,
                         .shared = given.shared,
                         .locals = given.locals},
       .where = options.where,
       .judged_by = detail::write_job(folder.path(), tunable, options, device, outline.parameters, arguments),
       .timeout = options.timeout},
      options, [&](const Values& values) {
        const std::optional<std::size_t> number = space.number_of(values);
        return number && std::binary_search(numbers.begin(), numbers.end(), *number);
      });
  Tuning tuning{.kernel = outline.kernel, .device = device.id(), .candidates = numbers.size()};
  for (const auto& [name, choices] : options.space) tuning.names.push_back(name);
  try {
    const auto sizes_of = [&](const Values& values) { return formulas.evaluate({&values, &fixed, &integers}); };
    detail::Contest contest({options, space, numbers, sizes_of, device.info().is_gpu, start}, ledger, folder.path());
    tuning.was_stopped = !contest.run();
    tuning.resumed = contest.resumed;
  } catch (...) {
    ledger.save(true);
    throw;
  }
  ledger.save(true);
  tuning.trials = ledger.ranked();
  tuning.seconds = detail::host_seconds() - start;
  if (options.reference.empty() && options.expected.empty()) warn_of_a_lone_reference(tuning, ledger.reference());
  return tuning;
}

const Trial& Tuning::best() const {
  if (trials.empty()) fail<ArgumentError>("no candidate of '{}' was tried", kernel);
  if (trials[0].outcome == Trial::Outcome::Ok) return trials[0];
  fail<ArgumentError>("no candidate of '{}' worked; {} ({}): {}", kernel, describe(trials[0].values),
                      name_of(trials[0].outcome), trials[0].message);
}

}  // namespace kernsmith
