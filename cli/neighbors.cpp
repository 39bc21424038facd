#include <algorithm>
#include <kernsmith/solvers/neighbors.hpp>
#include <map>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

using Results = std::map<std::string, Array>;

std::vector<Save> parse_neighbor_saves(const NeighborsFlags& flags) {
  const std::vector<std::string> known = flags.nearest ? std::vector<std::string>{"distances", "indices"}
                                                       : std::vector<std::string>{"offsets", "indices", "counts"};
  const Array stand_in = zeros(flags.nearest ? Shape{1, 1} : Shape{1}, DType::Int64, Device("cpu"));
  return parse_named_saves(flags.saves, known, stand_in);
}

std::vector<double> parse_box(const std::string& text) {
  std::vector<double> periods;
  if (text.empty()) return periods;
  for (const std::string_view word : split_list(text)) {
    const std::optional<double> period = parse_real(word);
    if (!period) fail<UsageError>("--box takes a period for each axis, such as 1,1,0, not '{}'", printable(text));
    periods.push_back(*period);
  }
  return periods;
}

std::optional<Array> lengths_of(const NeighborsFlags& flags, const neighbors::Particles& particles) {
  if (flags.radius || flags.nearest) return {};
  if (flags.h.empty()) return particles.h;
  const Device device = particles.points.device();
  if (const std::optional<double> one = parse_real(flags.h)) return full({}, *one, particles.points.dtype(), device);
  LoadOptions options = parse_load_options(flags.tables);
  options.dtype = DType::Float64;
  const Array lengths = load(flags.h, Device("cpu"), options);
  return lengths.astype(particles.points.dtype()).copy(device);
}

struct Sets {
  neighbors::Particles particles;
  std::optional<neighbors::Particles> queries;
};

// Read on the host first, since the files decide whether the device needs float64.
Sets read_sets(const NeighborsFlags& flags) {
  neighbors::ParticleOptions file{.load = parse_load_options(flags.tables)};
  file.load.dtype = parse_precision(flags.dtype);
  file.columns = parse_names(flags.columns);
  Sets sets{neighbors::load(flags.file, Device("cpu"), file), {}};
  if (!flags.queries.empty()) sets.queries = neighbors::load(flags.queries, Device("cpu"), file);
  const bool is_double = sets.particles.points.dtype() == DType::Float64 ||
                         (sets.queries && sets.queries->points.dtype() == DType::Float64);
  const Device device = open_device(flags.device, is_double);
  const auto place = [&](neighbors::Particles& set) {
    if (is_double) set.points = set.points.astype(DType::Float64);
    set.points = set.points.copy(device);
    if (set.h) set.h = set.h->copy(device);
  };
  place(sets.particles);
  if (sets.queries) place(*sets.queries);
  return sets;
}

Results search_sets(const NeighborsFlags& flags, const Sets& sets, bool makes_lists) {
  neighbors::Options options{flags.radius, lengths_of(flags, sets.particles), flags.radius_scale, parse_box(flags.box)};
  const neighbors::Index index(sets.particles.points, options);
  neighbors::Queries queries;
  bool has_reach = options.radius || options.h;
  const bool has_one_reach = flags.radius || parse_real(flags.h);
  if (sets.queries && sets.queries->h && !has_one_reach && !flags.nearest) {
    options.h = sets.queries->h;
    try {
      queries = neighbors::Index(sets.queries->points, options);
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("among the queries, {}", error.what());
    }
    has_reach = true;
  } else if (sets.queries) {
    queries = sets.queries->points;
  }
  if (flags.nearest) {
    const auto [distances, indices] = index.nearest(*flags.nearest, queries);
    return {{"distances", distances}, {"indices", indices}};
  }
  if (!has_reach) fail<UsageError>("'{}' has no h; give --radius, --h or --nearest", printable(flags.file));
  if (!makes_lists) return {{"counts", index.count(queries)}};
  const auto [offsets, indices] = index.search(queries, flags.sorted);
  const Array counts = (offsets.slice(0, 1, {}) - offsets.slice(0, 0, -1)).astype(DType::Int32);
  return {{"offsets", offsets}, {"indices", indices}, {"counts", counts}};
}

// The counts, or the distances to the last of the nearest.
std::vector<double> figure_of_each_query(const Results& results) {
  const Array figures = results.contains("counts") ? results.at("counts") : results.at("distances").slice(1, -1, {});
  return ascontiguousarray(figures).copy(Device("cpu")).astype(DType::Float64).to_vector<double>();
}

Json summarize_search(const Sets& sets, const Results& results) {
  const Array& points = sets.particles.points;
  const std::vector<double> figures = figure_of_each_query(results);
  Json report{{"device", points.device().id()},  {"dtype", name_of(points.dtype())}, {"particles", points.shape()[0]},
              {"dimensions", points.shape()[1]}, {"sets", Json::object()},           {"queries", figures.size()}};
  for (const auto& [name, size] : sets.particles.sets) report["sets"][name] = size;
  const bool has_counts = results.contains("counts");
  const double sum = std::reduce(figures.begin(), figures.end());
  if (has_counts) report["pairs"] = static_cast<std::int64_t>(sum);
  if (figures.empty()) return report;
  const auto [least, most] = std::ranges::minmax(figures);
  const auto number = [&](double value) { return has_counts ? Json(static_cast<std::int64_t>(value)) : Json(value); };
  report[has_counts ? "neighbors" : "distance"] = {
      {"min", number(least)}, {"mean", sum / double(figures.size())}, {"max", number(most)}};
  return report;
}

void print_search(const Json& report, const NeighborsFlags& flags) {
  std::vector<std::string> sets;
  for (const auto& [name, size] : report["sets"].items()) sets.push_back(fmt::format("{} {}", name, size.dump()));
  fmt::print("{} in {}-D{}, {} on {}\n", format_count(report["particles"], "particle"), report["dimensions"].dump(),
             sets.empty() ? "" : " (" + join(sets, ", ") + ")", report["dtype"].get<std::string>(),
             report["device"].get<std::string>());
  if (!flags.queries.empty()) fmt::print("{}\n", format_count(report["queries"], "query point"));
  if (report.contains("pairs")) fmt::print("{}\n", format_count(report["pairs"], "pair"));
  for (const char* key : {"neighbors", "distance"}) {
    if (!report.contains(key)) continue;
    const std::string title = flags.nearest ? fmt::format("distance to neighbor {}", *flags.nearest) : key;
    fmt::print("{}: min {:.7g}, mean {:.7g}, max {:.7g}\n", title, report[key]["min"].get<double>(),
               report[key]["mean"].get<double>(), report[key]["max"].get<double>());
  }
}

}  // namespace

void run_neighbors(const NeighborsFlags& flags, bool json) {
  std::vector<Save> saves = parse_neighbor_saves(flags);
  const Sets sets = read_sets(flags);
  const bool makes_lists = std::ranges::any_of(saves, [](const Save& save) { return save.name != "counts"; });
  const Results results = search_sets(flags, sets, makes_lists);
  for (Save& save : saves) save.array = results.at(save.name);
  const Json printed = write_saves(saves, json);
  Json report = summarize_search(sets, results);
  if (json) {
    report.update(printed);
    print_json(report);
  } else if (std::ranges::find(saves, "-", &Save::path) == saves.end()) {
    print_search(report, flags);
  }
}

}  // namespace kernsmith::cli
