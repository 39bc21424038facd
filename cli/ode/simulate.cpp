#include <chrono>
#include <cmath>
#include <filesystem>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "ranks.hpp"
#include "settings.hpp"

namespace kernsmith::cli {
namespace {

void describe_model(const ode::Model& model, bool json) {
  Json symbols = Json::array();
  std::vector<std::vector<std::string>> lines{{"name", "kind", "settable", "at time 0"}};
  for (const ode::Symbol& symbol : model.symbols()) {
    symbols.push_back(
        {{"name", symbol.name}, {"kind", symbol.kind}, {"value", symbol.value}, {"settable", symbol.is_settable}});
    lines.push_back({printable(symbol.name), symbol.kind, symbol.is_settable ? "yes" : "no",
                     std::isnan(symbol.value) ? "none" : fmt::format("{:.10g}", symbol.value)});
  }
  if (json) return print_json({{"symbols", symbols}, {"default_selection", model.default_selection()}});
  fmt::print("{}Give --until to simulate it.\n", format_table(lines, 3));
}

std::string statistics_table(const ode::Result& result, const std::string& path) {
  const ode::Statistics& all = *result.statistics;
  const std::string_view separator = path.ends_with(".tsv") ? "\t" : path.ends_with(".csv") ? "," : " ";
  std::vector<std::pair<std::string, const std::vector<double>*>> columns{
      {"mean", &all.mean}, {"std", &all.stddev}, {"min", &all.min}, {"max", &all.max}};
  for (std::size_t i = 0; i < all.quantiles.size(); ++i)
    columns.emplace_back(i == 2 ? "median" : fmt::format("q{:02.0f}", 100 * ode::Statistics::levels[i]),
                         &all.quantiles[i]);
  std::string text = "time";
  for (const std::string& name : result.selection) {
    for (const auto& column : columns) text += fmt::format("{}{}({})", separator, column.first, name);
  }
  for (std::size_t cell = 0; cell < all.mean.size(); ++cell) {
    if (cell % result.selection.size() == 0) text += fmt::format("\n{}", result.times[cell / result.selection.size()]);
    for (const auto& column : columns) text += fmt::format("{}{}", separator, (*column.second)[cell]);
  }
  return text + "\n";
}

void check_outputs(const OdeFlags& flags) {
  if (!flags.plot.empty() && !flags.plot.ends_with(".svg")) fail<UsageError>("--plot takes a file that ends in .svg");
  const std::string suffix = std::filesystem::path(flags.statistics).extension();
  if (!flags.statistics.empty() && suffix != ".csv" && suffix != ".tsv" && suffix != ".txt")
    fail<UsageError>("--statistics takes a file that ends in .csv, .tsv or .txt");
  std::vector<std::string> taken{flags.model, flags.table, flags.data};
  for (const std::string& path : {flags.save, flags.save_runs, flags.checkpoint, flags.statistics, flags.plot}) {
    if (path.empty() || path == "-") continue;
    for (const std::string& other : taken) {
      if (!other.empty() && std::filesystem::weakly_canonical(std::filesystem::absolute(other)) ==
                                std::filesystem::weakly_canonical(std::filesystem::absolute(path)))
        fail<UsageError>("'{}' is named for two outputs, or is also an input", path);
    }
    taken.push_back(path);
  }
  for (const std::string& path : {flags.plot, flags.statistics}) {
    if (!path.empty()) OutputFile{path};
  }
}

void report_sweep(const ode::Result& result, const Device& device, int ranks, double seconds, bool json) {
  if (json) {
    Json counts = Json::object();
    for (const auto& [status, count] : result.counts) counts[std::string(name_of(status))] = count;
    return print_json({{"device", device.id()},
                       {"ranks", ranks},
                       {"runs", result.runs},
                       {"resumed", result.resumed},
                       {"counts", counts},
                       {"seconds", seconds},
                       {"swept", result.swept},
                       {"selection", result.selection}});
  }
  fmt::print("{} in {} on {}{}\n", format_count(result.runs - result.resumed, "run"), format_seconds(seconds),
             ranks > 1 ? fmt::format("{} ranks, the first with {}", ranks, device.id()) : device.id(),
             result.resumed > 0 ? fmt::format(", after {} from the checkpoint", result.resumed) : "");
}

}  // namespace

void run_ode(const OdeFlags& flags, bool json) {
  ode::Options options = parse_ode_options(flags);
  const ode::Sweep sweep = parse_sweep(flags);
  const ode::Model model = ode::load(flags.model);
  const bool has_file = !options.save.empty() || !options.save_runs.empty() || options.statistics;
  const bool is_sweep = sweep.table || !sweep.grid.empty() || !sweep.random.empty() || sweep.repeats > 1;
  if (options.times.empty() && (has_file || is_sweep || !sweep.values.empty()))
    fail<UsageError>("say when values are wanted, with --until, --times or --data");
  if (options.times.empty()) return describe_model(model, json);
  if (!has_file && is_sweep && !json)
    fail<UsageError>(
        "say what to keep of the sweep, with --save, --save-runs, --statistics or --plot; --save - prints it");
  if (!has_file && !json) options.save = "-";
  const bool prints_table = options.save == "-" || options.save_runs == "-";
  if (prints_table && json) fail<UsageError>("with --json, tables must be saved to files");
  check_outputs(flags);

  const Ranks ranks(flags.alone);
  options.team = ranks.team();
  const Device device = ranks.device(flags.device, options.dtype == DType::Float64);
  ProgressBar bar;
  const StopRequest request;
  options.progress = [&](std::int64_t done, std::int64_t all) {
    if (!prints_table && bar.elapsed() > 0.3)
      bar.show(double(done) / double(all), fmt::format("{} of {} runs", done, all));
    if (StopRequest::is_made() && done < all)
      throw InterruptedError(flags.checkpoint.empty() ? "interrupted"
                                                      : "interrupted; the same command goes on from the checkpoint");
  };
  options.device = device;
  const ode::Result result = model.simulate(options, sweep);
  bar.erase();
  ranks.finish();
  if (options.team.rank != 0) return;

  if (!flags.statistics.empty()) write_file(flags.statistics, statistics_table(result, flags.statistics));
  if (!flags.plot.empty()) write_file(flags.plot, result.plot(flags.model.substr(flags.model.rfind('/') + 1)));
  if (!prints_table) report_sweep(result, device, options.team.size, bar.elapsed(), json);
  if (result.failures() == result.runs) throw NonFiniteError(result.describe_failures());
  if (result.failures() > 0) warn(result.describe_failures());
}

}  // namespace kernsmith::cli
