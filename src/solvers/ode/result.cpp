#include <kernsmith/solvers/ode/result.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/plot.hpp"

namespace kernsmith::ode {
namespace {

constexpr std::array<std::array<std::string_view, 2>, 8> status_words{{
    {"ok", "it reached the last time"},
    {"not_finite", "a value or a rate became infinite or NaN"},
    {"step_too_small", "the step fell below what the time can resolve, as it does before a value blows up"},
    {"too_many_steps", "it needed more than max_steps"},
    {"endless_events", "events set each other off without end, or piled up at one time"},
    {"constraint_broken", "a constraint of the model did not hold"},
    {"negative_rate", "a reaction had a negative rate"},
    {"bad_count", "a count of molecules was negative or not a whole number"},
}};

}  // namespace

std::string_view name_of(Status status) { return status_words.at(static_cast<std::size_t>(status))[0]; }
std::string_view meaning_of(Status status) { return status_words.at(static_cast<std::size_t>(status))[1]; }

std::string Result::describe_failures() const {
  std::vector<std::string> reasons;
  for (const auto& [ending, count] : counts) {
    if (ending == Status::Ok) continue;
    reasons.push_back(
        fmt::format("{}{} ({})", runs > 1 ? fmt::format("{} with ", count) : "", name_of(ending), meaning_of(ending)));
  }
  if (reasons.empty()) return {};
  return (runs > 1 ? fmt::format("{} of {} runs failed: ", failures(), runs) : "the run failed with ") +
         join(reasons, "; ");
}

std::string Result::plot(const std::string& title) const {
  constexpr std::size_t most_points = 2000;
  if (!statistics) fail<ArgumentError>("a plot needs the statistics: simulate with the option `statistics`");
  const std::size_t stride = (times.size() + most_points - 1) / most_points;
  const auto thinned = [&](const std::vector<double>& all, std::size_t column, std::size_t width) {
    std::vector<double> some;
    for (std::size_t i = 0; i < times.size(); i += stride) some.push_back(all[i * width + column]);
    return some;
  };
  const std::vector<double> x = thinned(times, 0, 1);
  // Times in even ratios, as stiff problems have them.
  const bool is_logarithmic = x.size() > 4 && x[1] > 0 && x[x.size() / 2] < x.back() / 30;
  std::vector<io::PlotPanel> panels;
  for (std::size_t i = 0; i < selection.size(); ++i) {
    const auto level = [&](std::size_t which) { return thinned(statistics->quantiles[which], i, selection.size()); };
    io::PlotPanel panel{
        {"time", is_logarithmic}, {selection[i]}, {{.name = runs > 1 ? "median" : "", .x = x, .y = level(2)}}};
    if (runs > 1) {
      panel.series.push_back(
          {.name = "50% and 90% of runs", .style = io::PlotSeries::Band, .x = x, .y = level(0), .z = level(4)});
      panel.series.push_back({.style = io::PlotSeries::Band, .x = x, .y = level(1), .z = level(3)});
    }
    panels.push_back(std::move(panel));
  }
  const std::string counted =
      failures() > 0 ? fmt::format("{} of {} runs", runs - failures(), runs) : format_count(runs, "run");
  return io::draw_svg(title.empty() ? counted : title + ", " + counted, panels, selection.size() == 4 ? 2 : 3);
}

}  // namespace kernsmith::ode
