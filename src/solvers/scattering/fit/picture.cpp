// A fit's result as a plot.
#include <algorithm>
#include <kernsmith/solvers/scattering/fit.hpp>
#include <numeric>

#include "base/errors.hpp"
#include "io/plot.hpp"

namespace kernsmith::scattering {
namespace {

using io::PlotPanel;
using io::PlotSeries;

std::string label_of(const FittedCurve& curve) { return curve.data.unit.empty() ? "I" : "I (" + curve.data.unit + ")"; }

std::vector<PlotPanel> curve_panels(const FittedCurve& curve, const std::string& name) {
  const std::vector<double>& q = curve.data.points.q;
  std::vector<std::size_t> order(q.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return q[i]; });
  PlotSeries model{"model", PlotSeries::Line};
  for (const std::size_t i : order) model.x.push_back(q[i]), model.y.push_back(curve.intensity[i]);
  // A logarithmic axis would hide where the model is not positive.
  const auto hidden = std::ranges::count_if(curve.intensity, [](double value) { return value <= 0; });
  const io::PlotAxis across{"q (1/\u00c5)", true}, up{label_of(curve), 10 * hidden < std::ssize(q)};
  const PlotSeries data{
      .name = name, .style = PlotSeries::Points, .x = q, .y = curve.data.intensity, .errors = curve.data.uncertainty};
  const PlotSeries residuals{"residuals", PlotSeries::Points, q, curve.residuals};
  const PlotSeries zero{"", PlotSeries::Line, model.x, std::vector<double>(q.size())};
  return {{across, up, {data, model}}, {across, {"(model - data) / uncertainty"}, {residuals, zero}}};
}

std::vector<PlotPanel> image_panels(const FittedCurve& curve, const std::string& name) {
  const Points& points = curve.data.points;
  // One scale for both images, from the data less its outliers.
  std::vector<double> sorted = curve.data.intensity;
  std::ranges::sort(sorted);
  const auto positive = std::ranges::upper_bound(sorted, 0.0);
  if (sorted.end() - positive > std::ssize(sorted) / 2) sorted.erase(sorted.begin(), positive);
  const double low = sorted[sorted.size() / 50], high = sorted[sorted.size() - 1 - sorted.size() / 1000];
  const auto panel = [&](const std::string& title, const std::vector<double>& values, const io::PlotShades& shades) {
    return PlotPanel{
        {"qx (1/\u00c5)"},
        {"qy (1/\u00c5)"},
        {{.name = title, .style = PlotSeries::Cells, .x = points.q, .y = points.qy, .z = values, .shades = shades}}};
  };
  return {panel(fmt::format("{:.20}", name), curve.data.intensity, {low, high, low > 0}),
          panel("model", curve.intensity, {low, high, low > 0}), panel("residuals", curve.residuals, {-4, 4})};
}

}  // namespace

std::string FitResult::plot(const std::string& title) const {
  const bool has_image = std::ranges::any_of(curves, [](const FittedCurve& each) { return each.data.points.is_2d(); });
  const std::size_t columns = has_image ? 3 : 2;
  std::vector<PlotPanel> panels;
  for (const FittedCurve& curve : curves) {
    const std::string& source = curve.data.source;
    const std::string name = source.empty() ? "data" : fmt::format("{:.30}", source.substr(source.rfind('/') + 1));
    for (PlotPanel& panel : curve.data.points.is_2d() ? image_panels(curve, name) : curve_panels(curve, name))
      panels.push_back(std::move(panel));
    panels.resize((panels.size() + columns - 1) / columns * columns);
  }
  if (!title.empty()) return io::draw_svg(title, panels, columns);
  return io::draw_svg(
      curves.empty() ? error : fmt::format("{}: reduced chi squared {:.4g}", curves[0].model, reduced_chi_squared),
      panels, columns);
}

}  // namespace kernsmith::scattering
