#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

using scattering::Data;
using scattering::FitResult;

scattering::Bounds parse_bounds(std::string_view flag, std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos)
    fail<UsageError>("{}: expected LOW:HIGH, where either may be left out, and got '{}'", flag, printable(text));
  scattering::Bounds bounds;
  if (colon > 0) bounds.lower = parse_finite(flag, text.substr(0, colon));
  if (colon + 1 < text.size()) bounds.upper = parse_finite(flag, text.substr(colon + 1));
  return bounds;
}

scattering::FitOptions parse_options(const ScatterFlags& flags) {
  scattering::FitOptions options{
      .parameters = parse_parameters(flags),
      .method = flags.method == "lm" ? scattering::FitMethod::Lm : scattering::FitMethod::Global,
      .seed = flags.seed,
      .population = flags.population,
      .max_generations = flags.max_generations,
      .max_iterations = flags.max_iterations};
  for (const std::string& list : flags.free) {
    for (const std::string_view word : split(list, ",")) {
      const std::size_t equals = word.find('=');
      options.free.push_back({std::string(word.substr(0, equals))});
      if (equals != std::string_view::npos)
        options.free.back().bounds = parse_bounds("--free", word.substr(equals + 1));
    }
  }
  if (options.free.empty()) fail<UsageError>("name the parameters to fit, as in --free radius=10:80 --free scale");
  for (const std::string& list : flags.separate) {
    for (const std::string_view name : split(list, ",")) options.separate.emplace_back(name);
  }
  for (const std::string& word : flags.ties) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos ||
        !options.ties.emplace(trim(word.substr(0, equals)), word.substr(equals + 1)).second)
      fail<UsageError>("--tie: expected NAME=FORMULA, once for each name, and got '{}'", printable(word));
  }
  if (!flags.q_range.empty()) options.q_range = parse_bounds("--q-range", flags.q_range);
  return options;
}

// In a series, fit.svg becomes fit-0.svg, fit-1.svg and so on.
void save_pictures(const ScatterFlags& flags, const FitResult& result, const std::string& tag) {
  for (std::string path : {flags.save, flags.plot}) {
    if (!path.empty() && result.error.empty()) result.save(path.insert(path.rfind('.'), tag));
  }
}

std::string series_table(const std::vector<Data>& data, const std::vector<FitResult>& results,
                         const scattering::FitOptions& options) {
  std::vector<std::vector<std::string>> lines{{"Data", "Reduced chi squared"}};
  for (const scattering::FreeParameter& each : options.free) lines[0].insert(lines[0].end(), {each.name, "+-"});
  std::string notes;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const FitResult& result = results[i];
    const std::string name = printable(data[i].source);
    std::vector<std::string>& line = lines.emplace_back();
    line = {name, result.error.empty() ? fmt::format("{:.4g}", result.reduced_chi_squared) : "failed"};
    for (const scattering::FittedParameter& each : result.free)
      line.insert(line.end(), {fmt::format("{:.6g}", each.value), fmt::format("{:.2g}", each.uncertainty)});
    line.resize(lines[0].size());
    if (!result.error.empty()) notes += fmt::format("{}: {}\n", name, result.error);
    for (const std::string& note : result.notes)
      notes += note.starts_with(name) ? note + "\n" : fmt::format("{}: {}\n", name, note);
  }
  return format_table(lines, 1) + (notes.empty() ? "" : "\n" + notes);
}

void report_series(const ScatterFlags& flags, const std::vector<Data>& data, const std::vector<FitResult>& results,
                   const scattering::FitOptions& options, bool json) {
  Json all{{"format", "kernsmith scattering series"}, {"version", 1}, {"fits", Json::array()}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    Json one = Json::parse(results[i].json());
    one["source"] = data[i].source;
    all["fits"].push_back(std::move(one));
  }
  json ? print_json(all) : fmt::print("{}", series_table(data, results, options));
  if (!flags.results.empty()) write_file(flags.results, all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  for (std::size_t i = 0; i < results.size(); ++i) save_pictures(flags, results[i], fmt::format("-{}", i));
  const auto failed = std::ranges::count_if(results, [](const FitResult& each) { return !each.error.empty(); });
  if (failed > 0) fail<ArgumentError>("{} of the {} fits failed", failed, results.size());
}

}  // namespace

void scatter_fit(const ScatterFlags& flags, bool json) {
  scattering::FitOptions options = parse_options(flags);
  check_output("--results", flags.results, ".json", flags);
  check_output("--save", flags.save, ".txt .dat .csv .tsv", flags);
  check_output("--plot", flags.plot, ".svg", flags);
  std::vector<Data> data;
  for (const std::string& file : data_files(flags))
    std::ranges::move(scattering::load_entries(file, parse_data_options(flags)), std::back_inserter(data));
  if (data.empty()) fail<UsageError>("name a data file after the model");
  for (Data& each : data) apply_resolution(flags, each.points);
  const scattering::Model model = open_model(flags);
  const scattering::IntensityOptions how = parse_intensity_options(flags, model.device(), options.cutoff);
  options.cutoff = how.cutoff, options.dtype = how.dtype, options.accuracy = how.accuracy;

  const bool is_series = flags.series || flags.chained;
  const StopRequest stop;
  ProgressBar bar;
  options.progress = [&](const scattering::FitProgress& state) {
    const double part =
        (static_cast<double>(state.in_series) + state.part) / static_cast<double>(is_series ? data.size() : 1);
    bar.show(part, fmt::format("{} {}, reduced chi squared {:.5g}", state.is_searching ? "generation" : "iteration",
                               state.step, state.reduced_chi_squared));
    return !StopRequest::is_made();
  };
  const std::vector<FitResult> results =
      is_series ? fit_series(model, data, options, flags.chained) : std::vector{fit({&model, 1}, data, options)};
  bar.erase();
  if (is_series) {
    report_series(flags, data, results, options, json);
  } else {
    fmt::print("{}", json ? results[0].json() : results[0].table());
    if (!flags.results.empty()) results[0].save(flags.results);
    save_pictures(flags, results[0], "");
  }
  if (StopRequest::is_made()) fail<InterruptedError>("stopped; the results are the best that had been found");
}

}  // namespace kernsmith::cli
