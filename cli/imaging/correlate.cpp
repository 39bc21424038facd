#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "frame_stream.hpp"
#include "gauge.hpp"
#include "io/plot.hpp"
#include "rows.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

double figure_of(const Json& row, const char* key) { return row[key].is_null() ? NAN : row[key].get<double>(); }

void print_frame(const Json& row, bool is_first) {
  constexpr std::array keys{"u", "v", "du_dx", "du_dy", "dv_dx", "dv_dy", "correlation"};
  std::string header = "frame", line = fmt::format("{:5}", row["frame"].get<std::int64_t>());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    header += fmt::format(" {:>11}", keys[i]);
    line += fmt::format(" {:>11.{}f}", figure_of(row, keys[i]), i < 2 || i == 6 ? 4 : 6);
  }
  if (is_first) fmt::print("{}  file\n", header);
  const std::string note = !row["converged"].get<bool>() ? fmt::format(" ({})", row["status"].get<std::string>())
                           : row.contains("points")
                               ? fmt::format(" ({:.1f}% of the points)", 100 * figure_of(row, "coverage"))
                               : "";
  fmt::print("{}  {}{}\n", line, printable(row["file"].get<std::string>()), note);
  std::fflush(stdout);
}

// The figures of each frame, from the reference on. One that did not converge leaves a gap.
class StrainPlot {
 public:
  StrainPlot() { append({}); }

  void add(const Json& row) {
    append({figure_of(row, "frame"), 100 * figure_of(row, "du_dx"), 100 * figure_of(row, "dv_dy"),
            50 * (figure_of(row, "du_dy") + figure_of(row, "dv_dx")), figure_of(row, "u"), figure_of(row, "v")});
  }

  std::string draw(const std::string& title) const {
    const auto panel = [&](const char* label, std::size_t column, std::initializer_list<const char*> names) {
      io::PlotPanel drawn{{"frame"}, {label}};
      for (const char* name : names) drawn.series.push_back({name, style(), columns_[0], columns_[column++]});
      return drawn;
    };
    return io::draw_svg(
        title, {panel("strain (%)", 1, {"exx", "eyy", "exy"}), panel("displacement (pixels)", 4, {"u", "v"})}, 2);
  }

 private:
  void append(const std::array<double, 6>& figures) {
    for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].push_back(figures[k]);
  }

  // A line would not show a frame that stands alone between two gaps.
  io::PlotSeries::Style style() const {
    const auto is_gap = [&](std::size_t i) { return i >= columns_[1].size() || std::isnan(columns_[1][i]); };
    for (std::size_t i = 0; i < columns_[1].size(); ++i) {
      if (!is_gap(i) && is_gap(i - 1) && is_gap(i + 1)) return io::PlotSeries::Points;
    }
    return io::PlotSeries::Line;
  }

  std::array<std::vector<double>, 6> columns_;
};

bool measure_or_skip(Gauge& gauge, FrameStream& stream, Frame& frame, Json& row) {
  try {
    if (frame.image) return gauge.measure(*frame.image, row);
  } catch (const ArgumentError& error) {
    frame.image.reset(), frame.error = fmt::format("'{}': {}", printable(frame.name), error.what());
  }
  stream.skip(frame.error);
  gauge.mark_unusable(row);
  return false;
}

}  // namespace

void run_correlate(const FrameFlags& flags, bool json) {
  if (flags.rebase < 0) fail<UsageError>("--rebase is {}; expected a number of frames", flags.rebase);
  check_output("--plot", flags.plot, {".svg"}, flags.files);
  FieldFiles field_files(flags);
  CsvRows table(flags.save, json, flags.files);
  const Device device = open_device(flags.device);
  FrameStream stream(flags.files, device);
  const Frame reference = stream.first();
  if (stream.is_at_end()) fail<UsageError>("'{}' is one image; give the frames after it", printable(reference.name));
  Gauge gauge(*reference.image, flags);
  Json rows = Json::array();
  StrainPlot plot;
  std::int64_t failed = 0, base = 0;
  while (std::optional<Frame> frame = stream.next()) {
    Json row{{"frame", frame->number}, {"file", frame->name}};
    const bool has_converged = measure_or_skip(gauge, stream, *frame, row);
    failed += std::int64_t{frame->image && !has_converged};
    if (!json) stream.erase_bar();
    if (frame->image && field_files.is_wanted())
      field_files.add(gauge.fields(), reference.image->shape(), frame->number, frame->name);
    if (has_converged && flags.rebase > 0 && frame->number - base >= flags.rebase && gauge.rebase())
      base = frame->number;
    table.add(row), plot.add(row);
    if (!json && !table.prints()) print_frame(row, frame->number == 1);
    if (json) rows.push_back(std::move(row));
  }
  if (json) print_json({{"device", device.id()}, {"reference", reference.name}, {"frames", std::move(rows)}});
  table.commit();
  if (!flags.plot.empty()) write_file(flags.plot, plot.draw("Against " + reference.name));
  field_files.finish();
  if (failed > 0) warn(fmt::format("{} did not converge", format_count(failed, "frame")));
  stream.finish();
}

}  // namespace kernsmith::cli
