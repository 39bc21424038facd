#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <kernsmith/tuner.hpp>

#include "base/text.hpp"
#include "io/plot.hpp"

namespace kernsmith {
namespace {

using io::PlotSeries;

// For each choice of one value, a column of its candidates' times, and a line through the best.
io::PlotPanel by_value(const std::string& name, const std::vector<Trial>& trials, const PlotSeries& all,
                       const io::PlotAxis& times) {
  const auto choice_of = [&](const Trial& trial) {
    const Value& value = trial.values.at(name);
    const auto* integer = value.get_if<std::int64_t>();
    const auto* real = value.get_if<double>();
    return std::pair(integer != nullptr                      ? static_cast<double>(*integer)
                     : real != nullptr && !std::isnan(*real) ? *real
                                                             : 0,
                     describe({{"", value}}).substr(1));
  };
  std::map<std::pair<double, std::string>, std::vector<std::size_t>> columns;
  for (std::size_t i = 0; i < trials.size(); ++i) columns[choice_of(trials[i])].push_back(i);
  io::PlotPanel panel{{name}, times, {{"candidates", PlotSeries::Points}, {"the best with each", PlotSeries::Line}}};
  for (const auto& [choice, members] : columns) {
    const auto place = static_cast<double>(panel.x.categories.size());
    panel.x.categories.push_back(choice.second);
    panel.series[1].x.push_back(place);
    panel.series[1].y.push_back(all.y[members[0]]);
    for (std::size_t i = 0; i < members.size(); ++i) {
      // Steps of the golden ratio spread the points evenly across the column.
      panel.series[0].x.push_back(place + 0.5 * (std::fmod(0.5 + 0.618034 * static_cast<double>(i), 1) - 0.5));
      panel.series[0].y.push_back(all.y[members[i]]);
      panel.series[0].notes.push_back(all.notes[members[i]]);
    }
  }
  return panel;
}

}  // namespace

std::string Tuning::plot(const std::string& title) const {
  std::vector<Trial> worked = trials;
  std::erase_if(worked, [](const Trial& trial) { return trial.outcome != Trial::Outcome::Ok; });
  const bool in_microseconds = !worked.empty() && worked[0].seconds < 1e-3;
  const io::PlotAxis times{in_microseconds ? "time (us)" : "time (ms)", true};
  PlotSeries all{.name = fmt::format("{} that worked; {} failed", worked.size(), trials.size() - worked.size()),
                 .style = PlotSeries::Points};
  for (const Trial& trial : worked) {
    all.x.push_back(static_cast<double>(all.x.size() + 1));
    all.y.push_back(trial.seconds * (in_microseconds ? 1e6 : 1e3));
    all.notes.push_back(describe(trial.values) + ": " + format_seconds(trial.seconds));
  }
  std::vector<io::PlotPanel> panels{{{"rank"}, times, {all}}};
  for (const std::string& name : names) panels.push_back(by_value(name, worked, all, times));
  const std::string winner = worked.empty() ? "no candidate worked" : "the best is " + all.notes[0];
  return io::draw_svg(title.empty() ? fmt::format("{} on {}; {}", kernel, device, winner) : title, panels,
                      panels.size() == 4 ? 2 : 3);
}

}  // namespace kernsmith
