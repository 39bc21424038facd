#include "field_files.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "io/formats.hpp"
#include "io/plot.hpp"
#include "rows.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

std::string numbered_path(const std::string& path, std::int64_t frame) {
  return replace_all(path, "{}", fmt::format("{:04}", frame));
}

io::PlotShades shades_for(std::vector<float> values, const std::vector<double>& limits) {
  if (!limits.empty()) return {limits[0], limits[1]};
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return {NAN, NAN};
  // A few wild points must not take the whole scale.
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + std::int64_t(rank));
    return values[rank];
  };
  return {ranked(values.size() / 100), ranked(values.size() - 1 - values.size() / 100)};
}

// Where a field's points are: the first, and the pixels from one to the next.
struct FieldGrid {
  double x = 0, y = 0;
  std::int64_t step = 1;
};

void write_svg_map(const std::string& path, const std::string& title, const Array& field, const FieldGrid& grid,
                   const std::vector<double>& limits) {
  const std::int64_t every = std::max(field.shape()[0], field.shape()[1]) / 300 + 1;
  const Array shown = field[{Slice{{}, {}, every}, Slice{{}, {}, every}}];
  const std::vector<float> values = shown.to_vector<float>();
  const auto side = double(every * grid.step);
  io::PlotSeries cells{.style = io::PlotSeries::Cells,
                       .z = {values.begin(), values.end()},
                       .shades = shades_for(values, limits),
                       .cell = side};
  for (std::int64_t i = 0; i < shown.size(); ++i) {
    const auto [row, column] = std::div(i, shown.shape()[1]);
    cells.x.push_back(grid.x + double(column) * side), cells.y.push_back(grid.y + double(row) * side);
  }
  const io::PlotAxis x{.label = "x (pixels)", .includes = {grid.x - side / 2, cells.x.back() + side / 2}};
  const io::PlotAxis y{
      .label = "y (pixels)", .includes = {grid.y - side / 2, cells.y.back() + side / 2}, .is_reversed = true};
  write_file(path, io::draw_svg(title, {{x, y, {cells}}}, 1));
}

// It has the photograph's size, and is transparent where there is no value.
void write_png_map(const std::string& path, const Array& field, const FieldGrid& grid, const Shape& plane,
                   const std::vector<double>& limits) {
  const std::vector<float> values = field.to_vector<float>();
  const io::PlotShades shades = shades_for(values, limits);
  io::HostArray image{DType::UInt8, {plane[0], plane[1], 4}, std::vector<std::byte>(plane[0] * plane[1] * 4)};
  const auto nearest = [&](std::int64_t pixel, double first) {
    return std::int64_t(std::floor((double(pixel) - first) / double(grid.step) + 0.5));
  };
  for (std::int64_t pixel = 0; pixel < plane[0] * plane[1]; ++pixel) {
    const std::int64_t row = nearest(pixel / plane[1], grid.y), column = nearest(pixel % plane[1], grid.x);
    if (row < 0 || column < 0 || row >= field.shape()[0] || column >= field.shape()[1]) continue;
    const double value = values[row * field.shape()[1] + column];
    if (!std::isfinite(value)) continue;
    const auto color = io::shade_of(shades.high > shades.low ? (value - shades.low) / (shades.high - shades.low) : 0.5);
    for (int c = 0; c < 4; ++c) image.data[4 * pixel + c] = static_cast<std::byte>(c < 3 ? color[c] : 255);
  }
  io::write_array(path, image);
  if (!limits.empty() || std::isnan(shades.low)) return;
  fmt::print(stderr, "{}: {:.4g} is dark blue, and {:.4g} yellow\n", printable(path), shades.low, shades.high);
}

void write_field_table(const std::string& path, const NamedFields& fields) {
  std::vector<std::vector<float>> columns;
  for (const auto& [name, field] : fields) columns.push_back(field.astype(DType::Float32).to_vector<float>());
  CsvRows rows(path, false, {});
  for (std::size_t i = 0; i < columns[0].size(); ++i) {
    Json row;
    for (std::size_t k = 0; k < fields.size(); ++k)
      row[fields[k].first] = fields[k].first == "status" ? Json(int(columns[k][i])) : rounded(columns[k][i]);
    rows.add(row);
  }
  rows.commit();
}

}  // namespace

FieldFiles::FieldFiles(const FrameFlags& flags) : flags_(flags) {
  std::vector<std::string> known{"u", "v"};
  if (flags.subset) known.insert(known.end(), {"du_dx", "du_dy", "dv_dx", "dv_dy", "exx", "eyy", "exy", "correlation"});
  for (const std::string& word : flags.maps) {
    const auto& [field, path] = maps_.emplace_back(split_assignment(word, "FIELD=FILE"));
    if (std::ranges::count(known, field) == 0) {
      fail<UsageError>("--map has '{}'; expected one of {}{}", printable(field), join(known, ", "),
                       flags.subset ? "" : ", or --subset for fields of strain");
    }
    check_output("--map", numbered_path(path, 1), {".svg", ".png"}, flags.files);
  }
  check_output("--save-fields", numbered_path(flags.save_fields, 1),
               flags.subset ? std::vector<std::string_view>{".npz", ".csv"} : std::vector<std::string_view>{".npz"},
               flags.files);
  if (flags.limits.empty()) return;
  limits_ = parse_numbers("--limits", flags.limits, {2}, "LOW:HIGH");
  if (!(limits_[0] < limits_[1]) || !std::isfinite(limits_[1] - limits_[0]))
    fail<UsageError>("--limits is '{}'; expected the lower of two finite numbers first", printable(flags.limits));
}

void FieldFiles::add(NamedFields fields, const Shape& plane, std::int64_t frame, const std::string& name) {
  fields_ = std::move(fields), plane_ = plane, frame_ = frame, name_ = name;
  write(true);
}

void FieldFiles::finish() const {
  if (!fields_.empty()) write(false);
}

void FieldFiles::write(bool numbered) const {
  const auto is_due = [&](const std::string& path) {
    return !path.empty() && numbered == (path.find("{}") != path.npos);
  };
  if (const std::string path = numbered_path(flags_.save_fields, frame_); is_due(flags_.save_fields))
    path.ends_with(".csv") ? write_field_table(path, fields_) : save(path, fields_);
  for (const auto& [name, pattern] : maps_) {
    if (!is_due(pattern)) continue;
    const auto corner = [&](int axis) { return fields_[axis].second[{0, 0}].item<double>(); };
    const FieldGrid grid = flags_.subset ? FieldGrid{corner(0), corner(1), flags_.step} : FieldGrid{};
    const Array& field = std::ranges::find(fields_, name, &NamedFields::value_type::first)->second;
    const std::string path = numbered_path(pattern, frame_);
    path.ends_with(".png")
        ? write_png_map(path, field, grid, plane_, limits_)
        : write_svg_map(path, name + (name.size() == 1 ? " (pixels) in " : " in ") + name_, field, grid, limits_);
  }
}

}  // namespace kernsmith::cli
