#include <algorithm>
#include <cctype>
#include <kernsmith/solvers/neighbors/particles.hpp>
#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::neighbors {
namespace {

// By their names: x, y, z and h.
struct Columns {
  std::map<std::string, std::vector<double>> values;
  bool are_single = true;
  std::vector<Particles::Set> sets;
};

template <class... Args>
[[noreturn]] void refuse_file(const std::string& path, fmt::format_string<Args...> format, Args&&... args) {
  fail<FileError>("cannot read particles from '{}': {}", path,
                  printable(fmt::format(format, std::forward<Args>(args)...)));
}

bool is_column_name(std::string_view name) { return name == "x" || name == "y" || name == "z" || name == "h"; }

void add_column(Columns& columns, const std::string& name, const io::HostArray& table, std::size_t column,
                std::size_t width) {
  columns.are_single &= table.dtype == DType::Float32 || table.dtype == DType::Float16;
  std::vector<double>& values = columns.values[name];
  io::with_element_type(table.dtype, [&]<class T>(T) {
    for (std::size_t at = column; at < io::element_count(table); at += width)
      values.push_back(io::narrow<double>(io::get_element<T>(table, at)).value_or(NAN));
  });
}

// "X [m]" gives "x".
std::string without_unit(const std::string& name) {
  std::string plain(trim(std::string_view(name).substr(0, name.find_first_of("[("))));
  for (char& c : plain) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

// As "pos_y" mentions y.
bool mentions(const std::string& name, const std::string& axis) {
  return std::ranges::count(split(name, " _.:/-"), axis) > 0;
}

std::vector<std::string> name_columns(const std::string& path, std::size_t width,
                                      const std::vector<std::string>& header) {
  std::vector<std::string> names(header.size());
  std::ranges::transform(header, names.begin(), without_unit);
  std::vector<std::string> axes{"x", "y", "z"};
  const auto refuse = [&] {
    refuse_file(path, "its header is {}; say which columns are x, y, z and h", join(header, ", ").substr(0, 400));
  };
  if (std::ranges::count(names, "x") > 0) {
    for (const std::string& axis : axes) {
      const auto may_be_it = [&](const std::string& name) { return mentions(name, axis); };
      if (std::ranges::count(names, axis) == 0 && std::ranges::any_of(names, may_be_it)) refuse();
    }
    return names;
  }
  if (width > 3) refuse_file(path, "it has {} columns, and no header that names x; say which are x, y, z and h", width);
  axes.resize(width);
  const bool is_lone_title = names.size() == 1 && !is_column_name(names[0]);
  if (!names.empty() && !is_lone_title && !std::ranges::equal(names, axes, mentions)) refuse();
  return axes;
}

Columns read_plain_file(const std::string& path, const ParticleOptions& file) {
  io::TableHeading heading;
  const io::HostArray table = io::read_array(path, {{}, file.load.separator, file.load.decimal}, &heading);
  if (table.shape.empty() || table.shape.size() > 2 || is_complex(table.dtype) || table.dtype == DType::Bool)
    refuse_file(path, "it holds {} of the shape {}; expected a row of real numbers for each particle",
                name_of(table.dtype), format_shape(table.shape));
  const std::size_t width = heading.columns > 0 ? heading.columns : table.shape.size() == 2 ? table.shape[1] : 1;
  const std::vector<std::string> names = file.columns.empty() ? name_columns(path, width, heading.names) : file.columns;
  if (names.size() != width) refuse_file(path, "it has {} columns, and {} are named", width, names.size());
  for (std::size_t column = 0; column < std::min(width, heading.names.size()); ++column) {
    const std::string own = without_unit(heading.names[column]);
    if (!is_column_name(own) || own == names[column] || std::ranges::count(names, own) == 0) continue;
    warn(fmt::format("'{}': the columns option goes by position, and its header has {} at another", printable(path),
                     own));
    break;
  }
  Columns columns;
  for (std::size_t column = 0; column < width; ++column) {
    if (!is_column_name(names[column])) continue;
    if (columns.values.contains(names[column])) refuse_file(path, "two columns are named {}", names[column]);
    add_column(columns, names[column], table, column, width);
  }
  return columns;
}

using NamedSet = std::pair<std::string, const io::Pickle::Object*>;

// Version 2 of the output has each set's arrays under a key of their own.
std::vector<NamedSet> list_sets(const io::Pickle& pickle, bool is_version_2) {
  std::vector<NamedSet> sets;
  const io::Pickle::Object& all = pickle.root();
  for (std::size_t at = 0; all.kind == io::Pickle::Object::Dictionary && at < all.items.size(); at += 2) {
    const io::Pickle::Object& set = pickle.item(all, at + 1);
    sets.emplace_back(printable(pickle.item(all, at).text.substr(0, 200)),
                      is_version_2 ? &pickle.entry(set, "arrays") : &set);
  }
  return sets;
}

// PySPH writes zeros for the axes that a simulation lacks.
std::vector<std::string> columns_in_use(const io::Pickle& pickle, const std::vector<NamedSet>& sets) {
  const auto is_used = [&](const char* name) {
    return std::ranges::any_of(sets, [&](const NamedSet& set) {
      Columns one;
      if (const auto row = pickle.as_row(pickle.entry(*set.second, name))) add_column(one, name, *row, 0, 1);
      return std::ranges::any_of(one.values[name], [](double value) { return value != 0; });
    });
  };
  std::vector<std::string> names{"x", "y", "z"};
  while (names.size() > 1 && !is_used(names.back().c_str())) names.pop_back();
  if (is_used("h")) names.emplace_back("h");
  return names;
}

Columns read_pysph(const std::string& path, const io::PickledMember& member, bool is_version_2,
                   const ParticleOptions& file) {
  constexpr std::size_t most_sets = 1000;
  const io::Pickle& pickle = member.pickle;
  const std::vector<NamedSet> sets = list_sets(pickle, is_version_2);
  if (sets.empty() || sets.size() > most_sets)
    refuse_file(path, "it has {} sets of particles; expected PySPH's output, with 1 to {}", sets.size(), most_sets);
  std::vector<std::string> known;
  known.reserve(sets.size());
  for (const NamedSet& set : sets) known.push_back(set.first);
  std::vector<std::string> picked;
  for (const std::string_view name : split(member.picked, ",")) picked.emplace_back(name);
  const std::vector<std::string> names = file.columns.empty() ? columns_in_use(pickle, sets) : file.columns;

  Columns columns;
  for (const std::string& name : picked.empty() ? known : picked) {
    const auto set = std::ranges::find(sets, name, &NamedSet::first);
    if (set == sets.end()) refuse_file(path, "it has no set '{}'; it has {}", name, join(known, ", "));
    if (std::ranges::count(columns.sets, name, &Particles::Set::name) > 0) refuse_file(path, "'{}' comes twice", name);
    std::optional<std::int64_t> size;
    for (const std::string& column : names) {
      if (column == "-") continue;
      const std::optional<io::HostArray> row = pickle.as_row(pickle.entry(*set->second, column));
      if (!row) refuse_file(path, "the set '{}' has no array {} of numbers", name, column);
      if (size.value_or(row->shape[0]) != row->shape[0]) refuse_file(path, "the arrays of '{}' differ in length", name);
      size = row->shape[0];
      add_column(columns, column, *row, 0, 1);
    }
    columns.sets.push_back({name, size.value_or(0)});
  }
  return columns;
}

Columns read_columns(const std::string& path, const ParticleOptions& file) {
  for (const std::string& name : file.columns) {
    if (name != "-" && (!is_column_name(name) || std::ranges::count(file.columns, name) > 1))
      fail<ArgumentError>("a column is named '{}'; expected x, y, z and h, each at most once, or -", printable(name));
  }
  if (const auto member = io::read_pickled(path, "particles")) return read_pysph(path, *member, true, file);
  if (const auto member = io::read_pickled(path, "arrays")) return read_pysph(path, *member, false, file);
  return read_plain_file(path, file);
}

}  // namespace

Particles load(const std::string& path, const Device& device, const ParticleOptions& file) {
  Columns columns = read_columns(path, file);
  const DType dtype = file.load.dtype.value_or(columns.are_single ? DType::Float32 : DType::Float64);
  solvers::check_precision(dtype, device);
  std::vector<const std::vector<double>*> axes;
  for (const char* name : {"x", "y", "z"}) {
    if (columns.values.contains(name)) axes.push_back(&columns.values[name]);
  }
  if (axes.empty()) refuse_file(path, "no column is x, y or z");
  const std::size_t count = axes[0]->size();
  std::vector<double> points(count * axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    for (std::size_t particle = 0; particle < count; ++particle)
      points[particle * axes.size() + axis] = (*axes[axis])[particle];
  }
  const Shape shape{static_cast<std::int64_t>(count), std::ssize(axes)};
  Particles particles{solvers::upload_reals(points, dtype, device).reshape(shape), {}, std::move(columns.sets)};
  if (columns.values.contains("h")) particles.h = solvers::upload_reals(columns.values["h"], dtype, device);
  return particles;
}

}  // namespace kernsmith::neighbors
