#include <chrono>
#include <kernsmith/solvers/snp.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "data.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"

namespace kernsmith::cli {
namespace {

constexpr std::array ending_names{"halted", "max_steps", "max_spikes"};

void read_limit(std::int64_t& limit, const char* flag, const std::string& text) {
  if (text.empty()) return;
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < 0) fail<UsageError>("{} is '{}'; expected a whole number", flag, printable(text));
  limit = *number;
}

std::vector<Save> parse_snp_saves(const SnpFlags& flags, const std::vector<std::string>& known) {
  return parse_named_saves(flags.saves, known, zeros({1, 1}, DType::Int32, Device("cpu")));
}

// A row for each configuration, under the neurons' names; of many, the first and the last.
std::string configuration_table(const snp::System& system, const char* title, const Array& numbers,
                                const Array& spikes) {
  std::vector<std::vector<std::string>> lines{{title}};
  for (const std::string& name : system.names()) lines[0].push_back(printable(name));
  const std::int64_t rows = numbers.size(), shown = system.names().size() > 40 ? 0 : rows > 50 ? 20 : rows;
  if (shown == 0) return "";
  const auto add = [&](std::int64_t first) {
    const auto labels = as_doubles(numbers.slice(0, first, first + shown));
    const auto cells = spikes.slice(0, first, first + shown).to_vector<int>();
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (at % system.names().size() == 0) lines.push_back({fmt::format("{:.0f}", labels[at / system.names().size()])});
      lines.back().push_back(std::to_string(cells[at]));
    }
  };
  add(0);
  if (shown < rows) lines.emplace_back(lines[0].size(), "."), add(rows - shown);
  return format_table(lines, 0);
}

snp::Runs run_with_bar(const snp::System& system, snp::RunOptions options) {
  ProgressBar bar;
  const StopRequest request;
  options.progress = bar.counter("steps");
  return snp::run(system, options);
}

void follow_one(const SnpFlags& flags, const snp::System& system, snp::RunOptions options, bool json) {
  const std::vector<Save> saves = parse_snp_saves(flags, {"spikes", "history", "trains"});
  options.keep_history = system.names().size() <= 40 || is_saved(saves, "history"), options.keep_trains = true;
  const snp::Runs runs = run_with_bar(system, options);
  const auto steps = runs.steps.item<std::int64_t>();
  const char* ending = ending_names.at(runs.endings.item<int>());
  std::map<std::string, Array> results{{"spikes", runs.spikes[0]}, {"trains", runs.trains.value()[0]}};
  std::string text;
  if (runs.history) {
    results.emplace("history", (*runs.history)[0]);
    text = configuration_table(system, "step", arange(steps + 1, DType::Int64, Device("cpu")), (*runs.history)[0]);
  }
  text += fmt::format("{} after {}\n",
                      ending == ending_names[0]   ? ending
                      : ending == ending_names[1] ? "reached the limit on steps"
                                                  : "reached the limit on spikes",
                      format_count(steps, "step"));
  Json report{
      {"device", runs.steps.device().id()},    {"neurons", system.names()}, {"ending", ending}, {"steps", steps},
      {"final", runs.spikes.to_vector<int>()}, {"outputs", Json::object()}};
  const std::vector<std::string> outputs = system.outputs();
  const std::vector<int> sent = results.at("trains").transpose().to_vector<int>(),
                         intervals = runs.intervals.to_vector<int>();
  const std::vector<std::int64_t> totals = runs.totals.to_vector<std::int64_t>();
  for (std::int64_t i = 0; i < std::ssize(outputs); ++i) {
    const std::vector<int> train(sent.begin() + i * steps, sent.begin() + (i + 1) * steps);
    report["outputs"][outputs[i]] = {
        {"train", train}, {"total", totals[i]}, {"interval", intervals[i] < 0 ? Json() : Json(intervals[i])}};
    std::string digits;
    for (const int count : train) digits += count < 10 ? std::to_string(count) : fmt::format("[{}]", count);
    text += fmt::format("{}: {} ({}{})\n", printable(outputs[i]), digits, format_count(totals[i], "spike"),
                        intervals[i] < 0 ? "" : fmt::format("; the first two are {} apart", intervals[i]));
  }
  deliver(saves, results, report, text, json);
}

// How often each value occurs, as JSON and as text.
Json tally(const Array& values, const std::string& title, std::string& text) {
  std::map<std::int64_t, std::int64_t> counts;
  for (const double value : as_doubles(values)) ++counts[static_cast<std::int64_t>(value)];
  Json all = Json::array();
  std::vector<std::string> words;
  for (const auto& [value, count] : counts) {
    all.push_back({value < 0 ? Json() : Json(value), count});
    if (words.size() < 30) words.push_back(fmt::format("{} ({})", value < 0 ? "none" : std::to_string(value), count));
  }
  text += fmt::format("{}: {}{}\n", title, join(words, ", "),
                      counts.size() > words.size() ? fmt::format(", ... {}", counts.rbegin()->first) : "");
  return all;
}

void follow_many(const SnpFlags& flags, const snp::System& system, snp::RunOptions options, bool json) {
  const std::vector<Save> saves =
      parse_snp_saves(flags, {"endings", "steps", "spikes", "totals", "intervals", "trains"});
  options.keep_trains = is_saved(saves, "trains");
  const snp::Runs runs = run_with_bar(system, options);
  Json report{{"device", runs.steps.device().id()}, {"neurons", system.names()}, {"runs", options.runs}};
  const std::vector<int> endings = runs.endings.to_vector<int>();
  for (int ending = 0; ending < 3; ++ending) report[ending_names.at(ending)] = std::ranges::count(endings, ending);
  std::string text = fmt::format("{}: {} halted, {} reached the limit on steps, and {} that on spikes\n",
                                 format_count(options.runs, "run"), report["halted"].dump(), report["max_steps"].dump(),
                                 report["max_spikes"].dump());
  report["lengths"] = tally(runs.steps, "steps", text);
  report["outputs"] = Json::object();
  const std::vector<std::string> outputs = system.outputs();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Json& output = report["outputs"][outputs[i]];
    output["totals"] = tally(runs.totals[{Slice{}, i}], printable(outputs[i]) + ", spikes", text);
    output["intervals"] =
        tally(runs.intervals[{Slice{}, i}], printable(outputs[i]) + ", steps between the first two", text);
  }
  std::map<std::string, Array> results{{"endings", runs.endings},
                                       {"steps", runs.steps},
                                       {"spikes", runs.spikes},
                                       {"totals", runs.totals},
                                       {"intervals", runs.intervals}};
  if (runs.trains) results.emplace("trains", *runs.trains);
  deliver(saves, results, report, text, json);
}

void explore_all(const SnpFlags& flags, const snp::System& system, const Device& device, bool json) {
  const std::vector<Save> saves = parse_snp_saves(flags, {"spikes", "waits", "halts", "parents", "transitions"});
  if (flags.dot != "-") check_output("--dot", flags.dot, {".dot", ".gv"}, flags.files);
  if (flags.dot == "-" && json) throw UsageError("--json and --dot - would both print; give one");
  snp::ExploreOptions options{.keep_transitions = !flags.dot.empty() || is_saved(saves, "transitions"),
                              .device = device};
  read_limit(options.max_states, "--max-states", flags.max_states),
      read_limit(options.max_spikes, "--max-spikes", flags.max_spikes);
  read_limit(options.max_steps, "--max-steps", flags.max_steps),
      read_limit(options.max_transitions, "--max-transitions", flags.max_transitions);
  ProgressBar bar;
  const StopRequest request;
  options.progress = bar.counter("configurations");
  const snp::Exploration found = snp::explore(system, options);
  bar.erase();
  const Array halting = nonzero(found.halts)[0];
  const bool is_small = found.halts.size() <= 50;
  std::string text =
      is_small
          ? configuration_table(system, "number", arange(found.halts.size(), DType::Int64, Device("cpu")), found.spikes)
          : "";
  text += fmt::format("{} within {}, and {}; {}\n{} of them {}\n", format_count(found.halts.size(), "configuration"),
                      format_count(found.depth, "step"), format_count(found.transition_count, "transition"),
                      found.limits.empty() ? "that is all" : "cut short by " + join(found.limits, " and "),
                      halting.size(), halting.size() == 1 ? "halts" : "halt");
  if (halting.size() > 0) text += configuration_table(system, "number", halting, take(found.spikes, halting));
  if (flags.dot == "-") text = snp::dot(system, found);
  if (!flags.dot.empty() && flags.dot != "-") write_file(flags.dot, snp::dot(system, found));
  std::map<std::string, Array> results{
      {"spikes", found.spikes}, {"waits", found.waits}, {"halts", found.halts}, {"parents", found.parents}};
  if (found.transitions) results.emplace("transitions", *found.transitions);
  deliver(saves, results,
          {{"device", device.id()},
           {"neurons", system.names()},
           {"configurations", found.halts.size()},
           {"halting", halting.size()},
           {"transition_count", found.transition_count},
           {"depth", found.depth},
           {"complete", found.limits.empty()},
           {"limits", found.limits}},
          text, json);
}

}  // namespace

void run_snp(const SnpFlags& flags, bool json) {
  const std::vector<std::string>& files = flags.files;
  if (files.size() != 1 && files.size() != 3)
    fail<UsageError>("got {}; expected one of JSON, or three: a configuration, a matrix and rules",
                     format_count(files.size(), "file"));
  const bool explores = flags.explore || !flags.dot.empty();
  if (!explores && !(flags.max_states.empty() && flags.max_transitions.empty()))
    throw UsageError("--max-states and --max-transitions go with --explore");
  const snp::System system = files.size() == 1 ? snp::load(files[0]) : snp::load(files[0], files[1], files[2]);
  const Device device = open_device(flags.device);
  if (explores) return explore_all(flags, system, device, json);
  snp::RunOptions options{.seed = flags.seed, .device = device};
  read_limit(options.runs, "--runs", flags.runs), read_limit(options.max_steps, "--max-steps", flags.max_steps);
  read_limit(options.max_spikes, "--max-spikes", flags.max_spikes);
  (flags.runs.empty() ? follow_one : follow_many)(flags, system, options, json);
}

}  // namespace kernsmith::cli
