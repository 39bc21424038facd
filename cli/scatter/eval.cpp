#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/plot.hpp"
#include "output.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

std::vector<double> steps(std::string_view flag, double low, double high, std::string_view count_text,
                          std::int64_t most, bool is_linear) {
  const std::int64_t count = parse_integer(count_text).value_or(0);
  if (count < 2 || count > most)
    fail<UsageError>("{}: expected a count from 2 to {}, and got '{}'", flag, most, printable(count_text));
  if (!(low < high) || (!is_linear && low <= 0))
    fail<UsageError>("{}: the range must rise, and start above 0 unless it is :linear", flag);
  std::vector<double> values;
  for (std::int64_t i = 0; i < count; ++i) {
    const double part = static_cast<double>(i) / static_cast<double>(count - 1);
    values.push_back(i + 1 == count ? high : is_linear ? low + part * (high - low) : low * std::pow(high / low, part));
  }
  return values;
}

scattering::Points points_of(const ScatterFlags& flags) {
  const std::vector<std::string> files = data_files(flags);
  if (files.size() + !flags.q.empty() + !flags.detector.empty() > 1)
    fail<UsageError>("give only one of --q, --detector and a data file; a parameter is NAME=VALUE");
  if (!files.empty()) return scattering::load(files[0], parse_data_options(flags)).points;
  if (!flags.q_unit.empty() || !flags.columns.empty() || !flags.tables.decimal.empty())
    fail<UsageError>("--q-unit, --columns and --decimal are for a data file; --q and --detector are in 1/Ang");
  scattering::Points points;
  if (!flags.detector.empty()) {
    const std::vector<std::string_view> words = split(flags.detector, ":");
    if (words.size() != 2) fail<UsageError>("--detector is MAX:COUNT, such as 0.2:128");
    const double edge = parse_finite("--detector", words[0]);
    const std::vector<double> axis = steps("--detector", -edge, edge, words[1], 4096, true);
    for (const double qy : axis) {
      points.q.insert(points.q.end(), axis.begin(), axis.end());
      points.qy.resize(points.q.size(), qy);
    }
    return points;
  }
  const std::string text = flags.q.empty() ? "0.001:1:200" : flags.q;
  if (text.find(':') == std::string::npos) {
    for (const std::string_view word : split(text, ",")) points.q.push_back(parse_finite("--q", word));
    if (!points.q.empty()) return points;
  }
  const std::vector<std::string_view> words = split(text, ":");
  if (words.size() != 3 && (words.size() != 4 || words[3] != "linear"))
    fail<UsageError>("--q is MIN:MAX:COUNT, MIN:MAX:COUNT:linear, or numbers with commas");
  return {
      steps("--q", parse_finite("--q", words[0]), parse_finite("--q", words[1]), words[2], 1 << 24, words.size() == 4)};
}

std::string draw(const std::string& title, const scattering::Points& points, const std::vector<double>& intensity) {
  std::vector<double> shown = intensity;
  std::erase_if(shown, [](double value) { return !std::isfinite(value); });
  const auto [low, high] = shown.empty() ? std::ranges::minmax({0.0, 1.0}) : std::ranges::minmax(shown);
  const io::PlotSeries image{.name = "I (1/cm)",
                             .style = io::PlotSeries::Cells,
                             .x = points.q,
                             .y = points.qy,
                             .z = intensity,
                             .shades = {low, high, low > 0}};
  const io::PlotSeries curve{.x = points.q, .y = intensity};
  const io::PlotPanel panel = points.is_2d() ? io::PlotPanel{{"qx (1/\u00c5)"}, {"qy (1/\u00c5)"}, {image}}
                                             : io::PlotPanel{{"q (1/\u00c5)", true}, {"I (1/cm)", low > 0}, {curve}};
  return io::draw_svg(title, {panel}, 1);
}

}  // namespace

void scatter_eval(const ScatterFlags& flags, bool json) {
  const Values parameters = parse_parameters(flags);
  const std::string save = flags.save == "-" ? "" : flags.save;
  check_output("--plot", flags.plot, ".svg", flags);
  check_output("--save", save, ".npy .txt .dat .csv .tsv", flags);
  scattering::Points points = points_of(flags);
  apply_resolution(flags, points);
  const scattering::Model model = open_model(flags);
  const scattering::IntensityOptions options = parse_intensity_options(flags, model.device(), 0);
  const std::vector<double> intensity = model.intensity(points, parameters, options);

  const std::size_t width = points.is_2d() ? 3 : 2;
  io::HostArray table = io::allocate(DType::Float64, {std::ssize(intensity), static_cast<std::int64_t>(width)});
  for (std::size_t i = 0; i < intensity.size(); ++i) {
    io::set_element(table, i * width, points.q[i]);
    if (points.is_2d()) io::set_element(table, i * width + 1, points.qy[i]);
    io::set_element(table, i * width + width - 1, intensity[i]);
  }
  if (!save.empty()) io::write_array(save, table);
  if (!flags.plot.empty()) write_file(flags.plot, draw(model.name(), points, intensity));
  if (json) {
    Json report{{"model", model.name()}, {"device", model.device().id()}, {"dtype", name_of(options.dtype)}};
    report[points.is_2d() ? "qx" : "q"] = points.q;
    if (points.is_2d()) report["qy"] = points.qy;
    report["intensity"] = intensity;
    print_json(report);
  } else if (flags.save == "-" || (save.empty() && flags.plot.empty())) {
    fmt::print("# {} I\n{}", points.is_2d() ? "qx qy" : "q", io::format_table(table));
  }
}

}  // namespace kernsmith::cli
