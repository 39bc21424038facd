#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "launch_data.hpp"
#include "output.hpp"
#include "progress_bar.hpp"

namespace kernsmith::cli {
namespace {

constexpr std::size_t shown_trials = 10;
constexpr std::size_t shown_failures = 3;

// FIRST..LAST or FIRST..LAST:STEP, with both ends. Nothing if `text` is not of that form.
std::optional<std::vector<Value>> parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const auto first = parse_integer(text.substr(0, dots));
  const auto last = parse_integer(text.substr(dots + 2, colon - dots - 2));
  const auto step = colon < text.size() ? parse_integer(text.substr(colon + 1)) : 1;
  if (!parse_real(text.substr(0, dots))) return std::nullopt;
  if (!first || !last) fail<UsageError>("'{}' is not a range of whole numbers", text);
  const std::uint64_t length = static_cast<std::uint64_t>(*last) - static_cast<std::uint64_t>(*first);
  if (!step || *step < 1 || *last < *first || length / *step >= 1'000'000)
    fail<UsageError>("'{}' is not a range; expected FIRST..LAST[:STEP], rising, with at most a million numbers", text);
  std::vector<Value> values;
  for (std::uint64_t i = 0; i <= length / *step; ++i)
    values.emplace_back(static_cast<std::int64_t>(*first + i * *step));
  return values;
}

TuneOptions parse_options(const TuneFlags& flags) {
  TuneOptions options{.where = flags.where,
                      .budget = flags.budget,
                      .results = flags.results.empty() ? tunings_of(flags.run.program.file) : flags.results,
                      .restart = flags.restart,
                      .ignore = flags.ignore,
                      .rtol = flags.rtol,
                      .atol = flags.atol,
                      .timeout = flags.timeout,
                      .jobs = flags.jobs};
  if (flags.space.empty()) fail<UsageError>("give the values to tune with --space NAME=A,B,C");
  for (const std::string& word : flags.space) {
    const auto [name, list] = split_assignment(word, "NAME=A,B,C");
    std::vector<Value> choices;
    for (const std::string_view item : split_list(list)) {
      if (item.empty()) fail<UsageError>("'{}' has an empty choice", word);
      const std::vector<Value> more = parse_range(item).value_or(std::vector{parse_value(item)});
      choices.insert(choices.end(), more.begin(), more.end());
    }
    options.space.emplace_back(name, std::move(choices));
  }
  for (const std::string& word : flags.reference) {
    for (const std::string_view item : split_list(word)) {
      const auto [name, text] = split_assignment(std::string(item), "NAME=VALUE");
      options.reference[name] = parse_value(text);
    }
  }
  for (const std::string& word : flags.expected) split_assignment(word, "PARAMETER=FILE");
  return options;
}

Tuning tune_with_bar(const Tunable& tunable, TuneOptions options, const LaunchData& data) {
  ProgressBar bar;
  const StopRequest request;
  options.progress = [&](const TuneProgress& now) {
    const double part = std::max(static_cast<double>(now.done) / static_cast<double>(now.candidates),
                                 now.elapsed / options.budget.value_or(INFINITY));
    bar.show(part, fmt::format("{} of {}, {} failed, best {}", now.done, now.candidates, now.failed,
                               now.best > 0 ? format_seconds(now.best) : "none"));
    return !StopRequest::is_made();
  };
  struct Warnings {
    WarningHandler before;
    ~Warnings() { set_warning_handler(before); }
  } const warnings{set_warning_handler([&](const std::string& message) {
    bar.erase();
    fmt::print(stderr, "kernsmith: warning: {}\n", message);
  })};
  return kernsmith::tune(tunable, options, data.arguments);
}

void print_table(const Tuning& tuning) {
  std::vector<std::vector<std::string>> lines{tuning.names};
  lines[0].insert(lines[0].end(), {"time", "of best", "finalist"});
  std::map<Trial::Outcome, std::vector<const Trial*>> failures;
  for (const Trial& trial : tuning.trials) {
    if (trial.outcome != Trial::Outcome::Ok) failures[trial.outcome].push_back(&trial);
    if (trial.outcome != Trial::Outcome::Ok || lines.size() > shown_trials) continue;
    std::vector<std::string>& cells = lines.emplace_back();
    for (const std::string& name : tuning.names)
      cells.push_back(printable(describe({{"", trial.values.at(name)}}).substr(1)));
    cells.insert(cells.end(),
                 {format_seconds(trial.seconds), fmt::format("{:.2f}", trial.seconds / tuning.trials[0].seconds),
                  trial.is_finalist ? "yes" : ""});
  }
  if (lines.size() > 1) fmt::print("{}", format_table(lines, tuning.names.size()));
  for (const auto& [outcome, trials] : failures) {
    fmt::print("{} {}:\n", trials.size(), name_of(outcome));
    for (const Trial* trial : std::span(trials).first(std::min(trials.size(), shown_failures)))
      fmt::print("  {}\n", printable(describe(trial->values) + ": " + trial->message));
    if (trials.size() > shown_failures)
      fmt::print("  and {} more, which --json lists\n", trials.size() - shown_failures);
  }
  fmt::print("{} of {} candidates of '{}' on {} in {}{}\n", tuning.trials.size(), tuning.candidates, tuning.kernel,
             tuning.device, format_seconds(tuning.seconds),
             tuning.resumed > 0 ? fmt::format(", {} of them from the file", tuning.resumed) : "");
  if (lines.size() > 1) fmt::print("best: {}\n", printable(describe(tuning.best().values)));
}

Json json_of(const Tuning& tuning, const std::string& file) {
  Json trials = Json::array();
  for (const Trial& trial : tuning.trials) {
    trials.push_back({{"values", values_as_json(trial.values)},
                      {"outcome", name_of(trial.outcome)},
                      {"seconds", trial.outcome == Trial::Outcome::Ok ? Json(trial.seconds) : Json()},
                      {"is_finalist", trial.is_finalist},
                      {"message", trial.message}});
  }
  const bool has_best = !trials.empty() && tuning.trials[0].outcome == Trial::Outcome::Ok;
  return {{"kernel", tuning.kernel},
          {"device", tuning.device},
          {"file", file},
          {"candidates", tuning.candidates},
          {"resumed", tuning.resumed},
          {"was_stopped", tuning.was_stopped},
          {"seconds", tuning.seconds},
          {"best", has_best ? trials[0] : Json()},
          {"trials", trials}};
}

}  // namespace

void tune(const TuneFlags& flags, bool json) {
  TuneOptions options = parse_options(flags);
  const DataWords words(flags.run, true);
  if (!flags.plot.empty() && !flags.plot.ends_with(".svg"))
    fail<UsageError>("--plot is '{}'; expected a file that ends in .svg", flags.plot);
  if (flags.plot == options.results) fail<UsageError>("--plot and --results name the same file");
  Tunable tunable = open_tunable(flags.run);
  std::optional<OutputFile> plot;
  if (!flags.plot.empty()) plot.emplace(flags.plot);
  const Device device = open_device(flags.run.program.device);
  options.device = device;
  const LaunchData data(flags.run, words, sample_program(tunable, options, device), device);
  data.share_globals(tunable);
  for (const std::string& word : flags.expected) {
    const auto [name, path] = split_assignment(word, "PARAMETER=FILE");
    const auto& parameters = data.kernel.parameters();
    if (std::none_of(parameters.begin(), parameters.end(),
                     [&wanted = name](const Parameter& each) { return each.name == wanted; }))
      fail<ArgumentError>("a result is expected for '{}', which is not a parameter of '{}'", name, data.kernel.name());
    LoadOptions load_options = words.load_options;
    load_options.dtype = data.array(name).dtype();
    options.expected.emplace(name, load(path, Device("cpu"), load_options));
  }

  const Tuning tuning = tune_with_bar(tunable, options, data);
  if (plot) plot->write(tuning.plot()), plot->commit();
  json ? print_json(json_of(tuning, options.results)) : print_table(tuning);
  std::fflush(stdout);
  if (tuning.was_stopped && tuning.trials.empty())
    fail<InterruptedError>("the tuning was stopped before its first result");
  if (tuning.was_stopped)
    fail<InterruptedError>("the tuning was stopped; the same command goes on from '{}'", options.results);
  tuning.best();
}

}  // namespace kernsmith::cli
