#include "words.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"

namespace kernsmith::cli {
namespace {

bool is_assignment(const std::string& word) {
  return word.find('=') != std::string::npos && file_identity(word).empty();
}

// A number, or a part of each |q| such as 5%.
std::vector<double> parse_width(std::string_view flag, std::string_view text, const scattering::Points& points) {
  const bool is_relative = text.ends_with('%');
  std::vector<double> widths(points.q.size(), parse_finite(flag, text.substr(0, text.size() - is_relative)));
  for (std::size_t i = 0; i < widths.size() && is_relative; ++i)
    widths[i] *= std::hypot(points.q[i], points.is_2d() ? points.qy[i] : 0) / 100;
  return widths;
}

}  // namespace

double parse_finite(std::string_view flag, std::string_view text) {
  const std::optional<double> value = parse_real(text);
  if (!value || !std::isfinite(*value)) fail<UsageError>("{}: expected a number, and got '{}'", flag, printable(text));
  return *value;
}

scattering::DataOptions parse_data_options(const ScatterFlags& flags) {
  return {flags.q_unit, parse_names(flags.columns), parse_load_options(flags.tables).decimal};
}

scattering::Model open_model(const ScatterFlags& flags) {
  return scattering::Model(flags.model, {.device = open_device(flags.device)});
}

scattering::IntensityOptions parse_intensity_options(const ScatterFlags& flags, const Device& device, double cutoff) {
  const std::vector<std::string_view> levels = split("low med high xhigh converged", " ");
  const auto level = std::ranges::find(levels, flags.accuracy);
  if (level == levels.end())
    fail<UsageError>("--accuracy is one of {}, not '{}'", join(levels, ", "), printable(flags.accuracy));
  const DType widest = device.info().has_float64 ? DType::Float64 : DType::Float32;
  return {flags.cutoff.value_or(cutoff), parse_precision(flags.dtype).value_or(widest),
          static_cast<scattering::Accuracy>(level - levels.begin())};
}

Values parse_parameters(const ScatterFlags& flags) {
  Values values;
  for (const std::string& word : flags.arguments) {
    if (!is_assignment(word)) continue;
    const std::string name = word.substr(0, word.find('=')), text = word.substr(name.size() + 1);
    const std::optional<double> number = parse_real(text);
    if (!values.emplace(name, number ? Value(*number) : Value(text)).second)
      fail<UsageError>("'{}' is given twice", printable(name));
  }
  return values;
}

std::vector<std::string> data_files(const ScatterFlags& flags) {
  std::vector<std::string> files = flags.arguments;
  std::erase_if(files, is_assignment);
  return files;
}

void apply_resolution(const ScatterFlags& flags, scattering::Points& points) {
  const int given = !flags.dq.empty() + !flags.slit.empty() + !flags.dqxy.empty();
  if (given == 0) return;
  if (given > 1) fail<UsageError>("give only one of --dq, --slit and --dqxy");
  points = {points.q, points.qy};
  if (!flags.dq.empty()) {
    points.dq = parse_width("--dq", flags.dq, points);
    if (points.is_2d()) points.dq_tangential = points.dq;
    return;
  }
  const bool is_slit = !flags.slit.empty();
  const std::string_view text = is_slit ? flags.slit : flags.dqxy, flag = is_slit ? "--slit" : "--dqxy";
  if (is_slit == points.is_2d()) fail<UsageError>("{} is only for {}-D", flag, is_slit ? 1 : 2);
  const std::size_t comma = text.find(',');
  if (!is_slit && comma == std::string_view::npos)
    fail<UsageError>("--dqxy takes two values with a comma between them");
  (is_slit ? points.slit_length : points.dq) = parse_width(flag, text.substr(0, comma), points);
  if (comma != std::string_view::npos)
    (is_slit ? points.slit_width : points.dq_tangential) = parse_width(flag, text.substr(comma + 1), points);
}

void check_output(std::string_view flag, const std::string& path, std::string_view suffixes,
                  const ScatterFlags& flags) {
  if (path.empty()) return;
  const std::vector<std::string_view> allowed = split(suffixes, " ");
  if (std::ranges::none_of(allowed, [&](std::string_view suffix) { return path.ends_with(suffix); }))
    fail<UsageError>("{} writes {}, not '{}'", flag, join(allowed, ", "), printable(path));
  const std::string identity = file_identity(path);
  for (const std::string& file : data_files(flags)) {
    if (!identity.empty() &&
        (file_identity(file) == identity || file_identity(file.substr(0, file.rfind(':'))) == identity))
      fail<UsageError>("{} would overwrite the data in '{}'", flag, printable(path));
  }
  const OutputFile trial(path);
}

}  // namespace kernsmith::cli
