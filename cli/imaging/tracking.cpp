#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "frame_stream.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"
#include "rows.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

// A header may put x and y in any order, among other columns.
Array read_points(const std::string& path) {
  io::TableHeading heading;
  Array table = io::to_device(io::read_array(path, {}, &heading), Device("cpu")).astype(DType::Float32);
  if (heading.columns > 0) table = table.reshape({-1, std::int64_t(heading.columns)});
  const auto column = [&](char lower, char upper) {
    const auto is_named = [&](const std::string& name) {
      const std::vector<std::string_view> words = split(name, " _([");
      return std::ranges::any_of(
          words, [&](std::string_view word) { return word.size() == 1 && (word[0] == lower || word[0] == upper); });
    };
    const bool is_one = std::ranges::count_if(heading.names, is_named) == 1;
    return is_one ? std::ranges::find_if(heading.names, is_named) - heading.names.begin() : -1;
  };
  const std::int64_t x = column('x', 'X'), y = column('y', 'Y');
  if (x >= 0 && y >= 0) return stack({table[{ellipsis, x}], table[{ellipsis, y}]}, 1);
  if (!heading.names.empty())
    warn(fmt::format("the header of '{}' does not name x and y, so the first column is taken for x", printable(path)));
  return table;
}

Array starting_points(const Array& image, const imaging::MatchOptions& match, const FrameFlags& flags) {
  if (flags.points.empty())
    return imaging::find_features(image, {flags.count, flags.quality, flags.min_distance, match.region, match.mask});
  return read_points(flags.points).copy(image.device());
}

// Calls `work(frame)` for `first` and all after it. One that it refuses is passed over.
template <class Work>
void each_usable_frame(FrameStream& stream, const Frame& first, const Work& work) {
  work(first);
  while (const std::optional<Frame> frame = stream.next()) {
    try {
      frame->image ? work(*frame) : stream.skip(frame->error);
    } catch (const ArgumentError& error) {
      stream.skip(fmt::format("'{}': {}", printable(frame->name), error.what()));
    }
  }
}

Array as_stack(const Array& image, std::optional<std::int64_t> height) {
  Shape shape = image.shape();
  const std::int64_t rows = height.value_or(shape[0]);
  if (rows < 1 || shape[0] % rows != 0) fail<ArgumentError>("its {} rows are not frames of {} each", shape[0], rows);
  shape.insert(shape.begin(), shape[0] / rows), shape[1] = rows;
  // A table has no integer type.
  const bool is_whole = is_floating(image.dtype()) && all((image == rint(image)) & (abs(image) < 0x1p31)).item<bool>();
  return (is_whole ? image.astype(DType::Int32) : image).reshape(shape);
}

}  // namespace

void run_track(const FrameFlags& flags, bool json) {
  std::vector<std::string> inputs = flags.files;
  inputs.push_back(flags.points);
  CsvRows table(flags.save, json, inputs);
  const Device device = open_device(flags.device);
  const imaging::MatchOptions match = parse_match_options(flags, device);
  FrameStream stream(flags.files, device);
  const Frame first = stream.first();
  const Array start = starting_points(*first.image, match, flags);
  if (start.size() == 0) fail<ArgumentError>("'{}' has no points to track", printable(first.name));
  const imaging::TrackOptions options{
      {{}, {}, match.order, match.levels, match.tolerance, match.max_iterations, match.min_correlation}, flags.size};
  const imaging::Tracker tracker(*first.image, start, options);
  Json frames = Json::array();
  each_usable_frame(stream, first, [&](const Frame& frame) {
    const imaging::Tracks tracks = tracker.track(*frame.image);
    const std::vector<float> places = tracks.points.to_vector<float>(),
                             correlation = tracks.correlation.to_vector<float>();
    const std::vector<std::uint8_t> status = tracks.status.to_vector<std::uint8_t>();
    const std::int64_t tracked = std::ranges::count(status, 0);
    if (!json) stream.erase_bar();
    Json points = Json::array();
    for (std::size_t i = 0; i < status.size(); ++i) {
      const Json x = rounded(places[2 * i]), y = rounded(places[2 * i + 1]);
      table.add({{"frame", frame.number},
                 {"point", i},
                 {"x", x},
                 {"y", y},
                 {"correlation", rounded(correlation[i])},
                 {"status", status[i]}});
      points.push_back(status[i] == 0 ? Json{x, y} : Json());
    }
    if (json)
      frames.push_back({{"frame", frame.number}, {"file", frame.name}, {"tracked", tracked}, {"points", points}});
    if (!json && !table.prints())
      fmt::print("{}: {} of {}\n", printable(frame.name), tracked, format_count(status.size(), "point"));
  });
  if (json) print_json({{"device", device.id()}, {"frames", std::move(frames)}});
  table.commit();
  stream.finish();
}

void run_corners(const FrameFlags& flags, bool json) {
  CsvRows table(flags.save, json, flags.files);
  const Device device = open_device(flags.device);
  FrameStream stream(flags.files, device);
  std::optional<std::int64_t> background = flags.background;
  std::vector<std::array<std::int64_t, 2>> places;
  each_usable_frame(stream, stream.first(), [&](const Frame& frame) {
    const imaging::Corners found = imaging::corners(as_stack(*frame.image, flags.height), background);
    background = found.background;
    for (const auto& place : found.positions.to_vector<std::array<std::int64_t, 2>>()) places.push_back(place);
  });
  const auto moves =
      imaging::count_moves(asarray(places.data(), DType::Int64, {std::ssize(places), 2}, Device("cpu")), *background);
  Json positions = Json::array();
  for (const auto [x, y] : places) {
    table.add({{"frame", positions.size()}, {"x", x < 0 ? Json() : Json(x)}, {"y", x < 0 ? Json() : Json(y)}});
    positions.push_back(x < 0 ? Json() : Json{x, y});
  }
  if (json) {
    print_json({{"device", device.id()},
                {"background", *background},
                {"left", moves.left},
                {"right", moves.right},
                {"up", moves.up},
                {"down", moves.down},
                {"positions", positions}});
  } else if (!table.prints()) {
    fmt::print("a corner in {} of {}, on a background of {}\nleft {}, right {}, up {}, down {}\n",
               std::ssize(places) - std::ranges::count(positions, Json()), format_count(places.size(), "frame"),
               *background, moves.left, moves.right, moves.up, moves.down);
  }
  table.commit();
  stream.finish();
}

}  // namespace kernsmith::cli
