#include <cmath>
#include <kernsmith/solvers/stats.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "data.hpp"
#include "flags.hpp"
#include "io/formats.hpp"
#include "io/plot.hpp"

namespace kernsmith::cli {
namespace {

constexpr std::int64_t most_rows = 10'000'000;

struct Sample {
  std::string name;
  Array values;
  std::optional<Array> weights = {};
  std::int64_t missing = 0;
};

// Rows with a missing value are left out.
Sample read_sample(const DensityFlags& flags, std::optional<DType> dtype) {
  std::vector<std::string> picks{flags.column};
  if (!flags.weights.empty()) picks.push_back(flags.weights);
  std::vector<io::Column> columns = io::read_columns(flags.data.file, picks, parse_load_options(flags.data.tables));
  Sample sample{columns[0].name.empty() ? "value" : columns[0].name,
                place_numbers(std::move(columns[0].values), flags.data.device, dtype)};
  if (is_complex(sample.values.dtype()))
    fail<FileError>("'{}' has complex numbers; expected real ones", flags.data.file);
  if (picks.size() > 1)
    sample.weights = place_numbers(std::move(columns[1].values), sample.values.device().id(), dtype);
  const Array is_there = sample.weights ? !isnan(sample.values) && !isnan(*sample.weights) : !isnan(sample.values);
  sample.missing = sample.values.size() - sum(is_there).item<std::int64_t>();
  if (sample.missing == sample.values.size()) fail<FileError>("'{}' has no values in that column", flags.data.file);
  if (sample.missing == 0) return sample;
  warn(fmt::format("'{}': left out {} with a missing value", flags.data.file, format_count(sample.missing, "row")));
  sample.values = sample.values[is_there];
  if (sample.weights) sample.weights = (*sample.weights)[is_there];
  return sample;
}

std::optional<std::pair<double, double>> parse_range(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<double> ends = parse_numbers("--range", text, {2}, "LOW:HIGH");
  if (!(ends[0] < ends[1]) || !std::isfinite(ends[1] - ends[0]))
    fail<UsageError>("--range is '{}'; expected finite numbers, the lower first", printable(text));
  return std::pair(ends[0], ends[1]);
}

void check_density_outputs(const DensityFlags& flags, const char* flag, std::int64_t rows) {
  if (rows < 1 || rows > most_rows) fail<UsageError>("{} is {}; expected 1 to {}", flag, rows, most_rows);
  check_output("--plot", flags.plot, {".svg"}, {flags.data.file});
  if (flags.save.empty() || flags.save == "-") return;
  check_saves({{"table", flags.save, zeros({1, 2}, DType::Float64, Device("cpu"))}});
  check_output("--save", flags.save, {""}, {flags.data.file, flags.at});
}

void deliver_columns(const DensityFlags& flags, const Sample& sample, const std::vector<std::vector<double>>& columns,
                     Json report, const std::string& text, bool json) {
  report.update({{"device", sample.values.device().id()},
                 {"column", sample.name},
                 {"samples", sample.values.size()},
                 {"missing", sample.missing}});
  std::vector<double> cells;
  const auto rows = std::ssize(columns[0]);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const std::vector<double>& values : columns) cells.push_back(values[row]);
  }
  const Array table = asarray(cells.data(), DType::Float64, {rows, std::ssize(columns)}, Device("cpu"));
  const std::string path = flags.save.empty() && flags.plot.empty() ? "-" : flags.save;
  std::vector<Save> saves;
  if (!path.empty() && !(json && path == "-")) saves.push_back({"table", path, table});
  deliver(saves, {{"table", table}}, std::move(report),
          fmt::format("{} of {}; {}\n", format_count(sample.values.size(), "sample"), printable(sample.name), text),
          json);
}

std::variant<stats::BandwidthRule, double> parse_bandwidth(const std::string& word) {
  if (word == "normal") return stats::BandwidthRule::Normal;
  if (word == "scott") return stats::BandwidthRule::Scott;
  if (word == "silverman") return stats::BandwidthRule::Silverman;
  if (const std::optional<double> width = parse_real(word); width && *width > 0) return *width;
  fail<UsageError>("--bandwidth is '{}'; expected a number above 0, normal, scott or silverman", printable(word));
}

}  // namespace

void run_kde(const DensityFlags& flags, bool json) {
  stats::KdeOptions options{parse_bandwidth(flags.bandwidth),
                            {},
                            flags.method == "exact" ? stats::KdeMethod::Exact : stats::KdeMethod::Binned,
                            parse_precision(flags.data.dtype)};
  const auto range = parse_range(flags.range);
  check_density_outputs(flags, "--points", flags.points);
  // Samples keep their digits, and only the sum is in the type asked for.
  const bool is_narrow = options.dtype == DType::Float32 && !open_device(flags.data.device).info().has_float64;
  const Sample sample = read_sample(flags, is_narrow ? options.dtype : std::nullopt);
  const Device device = sample.values.device();
  options.weights = sample.weights;
  if (const auto* rule = std::get_if<stats::BandwidthRule>(&options.bandwidth))
    options.bandwidth = stats::bandwidth(sample.values, *rule, sample.weights);
  const double width = std::get<double>(options.bandwidth);
  const auto even_points = [&] {
    const auto [low, high] = range.value_or(
        std::pair(min(sample.values).item<double>() - 3 * width, max(sample.values).item<double>() + 3 * width));
    return linspace(low, high, flags.points, sample.values.dtype(), device);
  };
  const Array points = flags.at.empty() ? even_points()
                                        : place_numbers(io::read_array(flags.at, parse_load_options(flags.data.tables)),
                                                        device.id(), is_narrow ? options.dtype : std::nullopt);
  const std::vector<double> density = as_doubles(stats::kde(sample.values, points, options)), x = as_doubles(points);
  if (!flags.plot.empty()) {
    const io::PlotSeries curve{
        .style = std::ranges::is_sorted(x) ? io::PlotSeries::Line : io::PlotSeries::Points, .x = x, .y = density};
    write_file(flags.plot, io::draw_svg(fmt::format("{}, bandwidth {:.4g}", flags.data.file, width),
                                        {{{sample.name}, {.label = "density", .includes = {0}}, {curve}}}, 1));
  }
  deliver_columns(flags, sample, {x, density}, {{"bandwidth", width}, {"points", x}, {"density", density}},
                  fmt::format("bandwidth {:.7g}", width), json);
}

void run_histogram(const DensityFlags& flags, bool json) {
  const auto range = parse_range(flags.range);
  check_density_outputs(flags, "--bins", flags.bins);
  const Sample sample = read_sample(flags, parse_precision(flags.data.dtype));
  const Histogram result = histogram(sample.values, flags.bins, range);
  const std::vector<double> counts = as_doubles(result.counts), edges = as_doubles(result.edges);
  if (!flags.plot.empty()) {
    io::PlotSeries outline, area{.style = io::PlotSeries::Band};
    for (std::size_t i = 0; i < edges.size(); ++i) {
      outline.x.insert(outline.x.end(), 2, edges[i]);
      outline.y.insert(outline.y.end(), {i == 0 ? 0 : counts[i - 1], i == counts.size() ? 0 : counts[i]});
    }
    area.x = outline.x, area.y.resize(area.x.size()), area.z = outline.y;
    write_file(flags.plot, io::draw_svg(flags.data.file, {{{sample.name}, {"count"}, {outline, area}}}, 1));
  }
  const std::int64_t outside = sample.values.size() - sum(result.counts).item<std::int64_t>();
  deliver_columns(flags, sample, {{edges.begin(), edges.end() - 1}, {edges.begin() + 1, edges.end()}, counts},
                  {{"edges", edges}, {"counts", result.counts.to_vector<std::int64_t>()}, {"outside", outside}},
                  fmt::format("{} from {:.7g} to {:.7g}, and {} outside", format_count(flags.bins, "bin"),
                              edges.front(), edges.back(), outside),
                  json);
}

}  // namespace kernsmith::cli
