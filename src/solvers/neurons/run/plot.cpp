#include "solvers/neurons/run/plot.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "io/plot.hpp"

namespace kernsmith::neurons {
namespace {

// The lowest and the highest of each piece, so that no spike is thinned away.
io::PlotSeries trace_of(const std::vector<double>& times, const double* values, std::int64_t cell) {
  io::PlotSeries series{std::to_string(cell)};
  const std::size_t stride = times.size() / 1000 + 1;
  for (std::size_t from = 0; from < times.size(); from += stride) {
    const auto [low, high] = std::minmax_element(values + from, values + std::min(from + stride, times.size()));
    for (const double* point : {std::min(low, high), std::max(low, high)})
      series.x.push_back(1e3 * times[point - values]), series.y.push_back(*point);
  }
  return series;
}

}  // namespace

std::string plot_monitors(const std::vector<Part>& parts, double end, const std::string& title) {
  const io::PlotAxis time{.label = "time (ms)", .includes = {0, 1e3 * end}};
  std::vector<io::PlotPanel> panels;
  for (const Part& part : parts) {
    if (const auto* spikes = std::get_if<SpikeMonitor>(&part)) {
      const std::vector<std::int64_t> cells = spikes->cells();
      io::PlotSeries marks{.style = io::PlotSeries::Marks, .x = spikes->times(), .y = {cells.begin(), cells.end()}};
      for (double& x : marks.x) x *= 1e3;
      const Group& group = spikes->group();
      panels.push_back(
          {time, {.label = "cell of " + group.name(), .includes = {-0.5, double(group.size()) - 0.5}}, {marks}});
    }
    const auto* states = std::get_if<StateMonitor>(&part);
    for (const std::string& variable : states != nullptr ? states->variables() : std::vector<std::string>()) {
      const std::vector<double> times = states->times(), values = states->values(variable);
      const Group& group = states->group();
      io::PlotPanel panel{time,
                          {fmt::format("{}.{} ({})", group.name(), variable, describe(group.dimension_of(variable)))}};
      for (std::size_t k = 0; k < std::min<std::size_t>(states->cells().size(), 6); ++k)
        panel.series.push_back(trace_of(times, values.data() + k * times.size(), states->cells()[k]));
      panels.push_back(std::move(panel));
    }
  }
  if (panels.empty()) fail<ArgumentError>("the network has no monitors, and so nothing to plot");
  return io::draw_svg(title, panels, 2);
}

}  // namespace kernsmith::neurons
