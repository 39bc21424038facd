#include "io/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace kernsmith::io {
namespace {

constexpr double panel_width = 400, panel_height = 300, title_height = 40;
constexpr double left = 64, right = panel_width - 16, top = 26, bottom = panel_height - 46;

// They stay apart for the common kinds of color blindness.
constexpr std::array colors{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

struct Tick {
  double value;
  std::string label;
};

// Maps the values of one axis to the page.
class Scale {
 public:
  Scale(const PlotAxis& axis, const std::vector<double>& values, double from, double to)
      : axis_(axis), from_(from), to_(to) {
    for (const double value : values) {
      if (shows(value)) low_ = std::min(low_, warp(value)), high_ = std::max(high_, warp(value));
    }
    if (!axis.categories.empty()) {
      low_ = -0.5;
      high_ = static_cast<double>(axis.categories.size()) - 0.5;
      return;
    }
    if (low_ > high_) low_ = high_ = 0;
    const bool is_flat = high_ - low_ <= 1e-9 * std::abs(high_) + 1e-300;
    const double margin = !is_flat              ? (high_ - low_) / 25
                          : axis.is_logarithmic ? 0.5
                                                : std::max(std::abs(high_) / 10, 1.0);
    low_ -= margin;
    high_ += margin;
  }

  bool shows(double value) const { return std::abs(value) < 1e300 && (!axis_.is_logarithmic || value > 1e-300); }
  double place(double value) const { return from_ + (warp(value) - low_) / (high_ - low_) * (to_ - from_); }

  double length() const { return std::abs(to_ - from_); }
  double range() const { return high_ - low_; }

  std::vector<Tick> ticks() const {
    std::vector<Tick> all;
    const std::size_t count = axis_.categories.size();
    for (std::size_t i = 0; i < count; i += (count + 11) / 12)
      all.push_back({static_cast<double>(i), axis_.categories[i]});
    if (count > 0) return all;
    if (axis_.is_logarithmic && high_ - low_ >= 1) return decades();
    const double low = unwarp(low_), high = unwarp(high_);
    const double most = std::clamp(length() / 32, 2.5, 7.0);
    double step = std::pow(10, std::floor(std::log10((high - low) / most)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= (high - low) / step > most ? factor : 1;
    const int digits = std::max(static_cast<int>(std::log10(std::max(-low, high) / step)) + 2, 6);
    for (int i = 0; (std::ceil(low / step) + i) * step <= high; ++i) {
      const double value = (std::ceil(low / step) + i) * step + 0.0;
      all.push_back({value, fmt::format("{:.{}g}", value, digits)});
    }
    return all;
  }

 private:
  double warp(double value) const { return axis_.is_logarithmic ? std::log10(value) : value; }
  double unwarp(double value) const { return axis_.is_logarithmic ? std::pow(10, value) : value; }

  std::vector<Tick> decades() const {
    std::vector<Tick> all;
    const int stride = static_cast<int>((high_ - low_) / 7) + 1;
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; power += stride) {
      for (const double factor : {1, 2, 5}) {
        const double value = factor * std::pow(10, power);
        if (warp(value) >= low_ && warp(value) <= high_ && (factor == 1 || high_ - low_ < 3))
          all.push_back({value, fmt::format("{:g}", value)});
      }
    }
    return all;
  }

  const PlotAxis& axis_;
  double from_, to_;
  double low_ = INFINITY, high_ = -INFINITY;
};

std::string text_at(double x, double y, std::string_view anchor, std::string_view text, std::string_view more = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", x, y, anchor, more,
                     escape_markup(text));
}

std::string draw_axes(const PlotPanel& panel, const Scale& x, const Scale& y) {
  std::string grid;
  std::string labels;
  for (const Tick& tick : x.ticks()) {
    if (panel.x.categories.empty()) grid += fmt::format("M{:.1f} {}V{}", x.place(tick.value), top, bottom);
    labels += text_at(x.place(tick.value), bottom + 16, "middle", tick.label);
  }
  for (const Tick& tick : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", left, y.place(tick.value), right);
    labels += text_at(left - 6, y.place(tick.value) + 4, "end", tick.label);
  }
  return fmt::format("<path d=\"{}\" stroke=\"#e4e4e4\"/>\n<path d=\"M{} {}V{}H{}\" stroke=\"#777\" fill=\"none\"/>\n",
                     grid, left, top, bottom, right) +
         labels + text_at((left + right) / 2, bottom + 34, "middle", panel.x.label) +
         text_at(-(top + bottom) / 2, 16, "middle", panel.y.label, " transform=\"rotate(-90)\"");
}

std::string shade(double part) {
  const auto [red, green, blue] = shade_of(part);
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

// One path for each shade keeps the file small.
std::string draw_cells(const PlotSeries& series, const Scale& x, const Scale& y) {
  const auto [low, high, is_logarithmic] = series.shades;
  const auto warp = [logarithm = is_logarithmic](double value) {
    return logarithm ? std::log(std::max(value, 1e-300)) : value;
  };
  const double side = std::sqrt(static_cast<double>(series.z.size()));
  const auto extent = [&](const Scale& scale) {
    return scale.length() / (series.cell > 0 ? scale.range() / series.cell : side);
  };
  const double width = extent(x), height = extent(y);
  std::array<std::string, 48> paths;
  for (std::size_t i = 0; i < series.z.size(); ++i) {
    const double part = high > low ? (warp(series.z[i]) - warp(low)) / (warp(high) - warp(low)) : 0.5;
    if (std::isnan(part) || std::isnan(series.z[i]) || !x.shows(series.x[i]) || !y.shows(series.y[i])) continue;
    paths[std::lround(std::clamp(part, 0.0, 1.0) * (paths.size() - 1))] +=
        fmt::format("M{:.2f} {:.2f}h{:.2f}", x.place(series.x[i]) - width / 2, y.place(series.y[i]), width);
  }
  std::string text = fmt::format("<g stroke-width=\"{:.2f}\" shape-rendering=\"crispEdges\">\n", height);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const double part = static_cast<double>(i) / (paths.size() - 1);
    text +=
        fmt::format("<path d=\"{}\" stroke=\"{}\"/><path d=\"M{:.1f} {}h1.5\" stroke=\"{}\" stroke-width=\"10\"/>\n",
                    paths[i], shade(part), right - 130 + 66 * part, top - 12, shade(part));
  }
  if (std::ranges::all_of(paths, &std::string::empty)) return text_at(left + 8, top + 16, "start", "no values");
  return text + "</g>\n" + text_at(right - 134, top - 8, "end", fmt::format("{:.3g}", low)) +
         text_at(right - 58, top - 8, "start", fmt::format("{:.3g}", high));
}

std::string draw_errors(const PlotSeries& series, const Scale& x, const Scale& y, std::string_view color) {
  std::string bars;
  for (std::size_t i = 0; i < series.errors.size(); ++i) {
    if (!x.shows(series.x[i]) || !y.shows(series.y[i])) continue;
    const auto end = [&](double value) { return y.shows(value) ? std::clamp(y.place(value), top, bottom) : bottom; };
    bars += fmt::format("M{:.1f} {:.1f}V{:.1f}", x.place(series.x[i]), end(series.y[i] - series.errors[i]),
                        end(series.y[i] + series.errors[i]));
  }
  return bars.empty() ? "" : fmt::format("<path d=\"{}\" stroke=\"{}\" stroke-opacity=\"0.25\"/>\n", bars, color);
}

std::string draw_band(const PlotSeries& series, const Scale& x, const Scale& y, std::string_view color) {
  std::string lower, upper;
  for (std::size_t i = 0, count = series.x.size(); i < count; ++i) {
    const auto add = [&](std::string& edge, std::size_t at, const std::vector<double>& values) {
      if (x.shows(series.x[at]) && y.shows(series.y[at]) && y.shows(series.z[at]))
        edge += fmt::format("{:.1f},{:.1f} ", x.place(series.x[at]), y.place(values[at]));
    };
    add(lower, i, series.y), add(upper, count - 1 - i, series.z);
  }
  return fmt::format("<polygon points=\"{}{}\" fill=\"{}\" fill-opacity=\"0.18\"/>\n", lower, upper, color);
}

std::string draw_marks(const PlotSeries& series, const Scale& x, const Scale& y, std::string_view color) {
  const double height = std::clamp(0.8 * y.length() / y.range(), 1.0, 12.0);
  const auto columns = static_cast<std::size_t>(panel_width);
  std::vector<bool> is_drawn(columns * static_cast<std::size_t>(panel_height));
  std::string path;
  for (std::size_t i = 0; i < series.x.size(); ++i) {
    if (!x.shows(series.x[i]) || !y.shows(series.y[i])) continue;
    const double across = x.place(series.x[i]), down = y.place(series.y[i]);
    auto pixel = is_drawn[static_cast<std::size_t>(down) * columns + static_cast<std::size_t>(across)];
    if (!pixel) path += fmt::format("M{:.1f} {:.1f}v{:.3g}", across, down - height / 2, height);
    pixel = true;
  }
  return fmt::format("<path d=\"{}\" stroke=\"{}\" stroke-width=\"0.8\"/>\n", path, color);
}

std::string draw_series(const PlotSeries& series, const Scale& x, const Scale& y, std::string_view color) {
  if (series.style == PlotSeries::Cells) return draw_cells(series, x, y);
  if (series.style == PlotSeries::Band) return draw_band(series, x, y, color);
  if (series.style == PlotSeries::Marks) return draw_marks(series, x, y, color);
  std::string marks;
  bool is_joined = false;
  for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
    const bool is_shown = x.shows(series.x[i]) && y.shows(series.y[i]);
    if (is_shown && series.style == PlotSeries::Line) {
      marks += fmt::format("{}{:.1f} {:.1f}", is_joined ? 'L' : 'M', x.place(series.x[i]), y.place(series.y[i]));
    } else if (is_shown) {
      const std::string note = i < series.notes.size() ? "<title>" + escape_markup(series.notes[i]) + "</title>" : "";
      marks += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\">{}</circle>\n", x.place(series.x[i]),
                           y.place(series.y[i]), note);
    }
    is_joined = is_shown;
  }
  if (series.style == PlotSeries::Line)
    return fmt::format("<path d=\"{}\" stroke=\"{}\" stroke-width=\"1.8\" fill=\"none\"/>\n", marks, color);
  return fmt::format("<g fill=\"{}\" fill-opacity=\"{}\">\n{}</g>\n", color, series.x.size() > 50 ? 0.4 : 1, marks);
}

std::string draw_panel(const PlotPanel& panel) {
  if (panel.series.empty()) return {};
  std::vector<double> xs;
  std::vector<double> ys;
  for (const PlotSeries& series : panel.series) {
    xs.insert(xs.end(), series.x.begin(), series.x.end());
    ys.insert(ys.end(), series.y.begin(), series.y.end());
    if (series.style == PlotSeries::Band) ys.insert(ys.end(), series.z.begin(), series.z.end());
  }
  xs.insert(xs.end(), panel.x.includes.begin(), panel.x.includes.end());
  ys.insert(ys.end(), panel.y.includes.begin(), panel.y.includes.end());
  const Scale y(panel.y, ys, panel.y.is_reversed ? top : bottom, panel.y.is_reversed ? bottom : top);
  // An image has the same scale on both axes, if that leaves it a shape to look at.
  const double even = Scale(panel.x, xs, left, right).range() / y.range() * y.length();
  const bool is_even = panel.series[0].style == PlotSeries::Cells && even > 60 && even <= right - left;
  const Scale x(panel.x, xs, left, is_even ? left + even : right);
  std::string text = draw_axes(panel, x, y);
  std::string legend;
  std::size_t used = 0;
  for (const PlotSeries& series : panel.series) {
    if (series.style != PlotSeries::Band || used == 0) ++used;
    const char* color = colors[(used - 1) % colors.size()];
    text += draw_errors(series, x, y, color) + draw_series(series, x, y, color);
    if (series.name.empty()) continue;
    const char* sign = series.style == PlotSeries::Line   ? "&#8212;"
                       : series.style == PlotSeries::Band ? "&#9618;"
                                                          : "&#9679;";
    legend += fmt::format("<tspan dx=\"{}\" fill=\"{}\">{}</tspan><tspan dx=\"4\">{}</tspan>", legend.empty() ? 0 : 14,
                          color, sign, escape_markup(series.name));
  }
  return text + fmt::format("<text x=\"{}\" y=\"{}\">{}</text>\n", left, top - 8, legend);
}

}  // namespace

std::array<std::uint8_t, 3> shade_of(double part) {
  part = std::clamp(part, 0.0, 1.0);
  const auto level = [](double value) { return static_cast<std::uint8_t>(std::lround(value)); };
  return {level(50 - 170 * part + 370 * part * part * (1.5 - part / 2)), level(10 + 220 * part),
          level(90 + 260 * part - 310 * part * part)};
}

std::string draw_svg(const std::string& title, const std::vector<PlotPanel>& panels, std::size_t columns) {
  columns = std::clamp<std::size_t>(columns, 1, std::max<std::size_t>(panels.size(), 1));
  const std::size_t rows = (panels.size() + columns - 1) / columns;
  std::string text = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" "
      "font-size=\"12\" fill=\"#222\">\n<title>{2}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
      panel_width * static_cast<double>(columns), title_height + panel_height * static_cast<double>(rows),
      escape_markup(title));
  text += text_at(16, 26, "start", title, " font-size=\"15\"");
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const std::size_t row = i / columns;
    text += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", panel_width * static_cast<double>(i % columns),
                        title_height + panel_height * static_cast<double>(row), draw_panel(panels[i]));
  }
  return text + "</svg>\n";
}

}  // namespace kernsmith::io
