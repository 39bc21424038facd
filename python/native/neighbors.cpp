#include <kernsmith/solvers/neighbors.hpp>

#include "arguments.hpp"
#include "calls.hpp"

// The package kernsmith.neighbors is the only user of these.
namespace kernsmith::python {
namespace {

using Set = neighbors::Index;

neighbors::Queries queries_of(nb::handle given) {
  if (given.is_none()) return {};
  if (const Array* points = array_of(given)) return *points;
  return read<Set>(given);
}

Anything both(const Array& first, const Array& second) { return nb::make_tuple(wrap(first), wrap(second)); }

void bind_neighbor_index(nb::module_& module) {
  nb::class_<Set>(module, "NeighborIndex")
      .def("__init__",
           [](Set* self, const Array& points, const nb::dict& given) {
             neighbors::Options options{.h = array_or_none(given["h"])};
             read_into(options.radius, given, "radius"), read_into(options.radius_scale, given, "radius_scale");
             read_into(options.box, given, "box");
             without_lock([&] { new (self) Set(points, options); });
           })
      .def(
          "move",
          [](const Set& self, const Array& points, const Anything& given, bool reorders) {
            const std::optional<Array> h = array_or_none(given);
            without_lock([&] { reorders ? self.update(points, h) : self.refit(points, h); });
          },
          "points"_a, "h"_a.none(), "reorders"_a)
      .def(
          "count",
          [](const Set& self, const Anything& given) {
            return without_lock([&, queries = queries_of(given)] { return self.count(queries); });
          },
          "queries"_a.none())
      .def(
          "search",
          [](const Set& self, const Anything& given, bool sorted) {
            const auto lists = without_lock([&, queries = queries_of(given)] { return self.search(queries, sorted); });
            return both(lists.offsets, lists.indices);
          },
          "queries"_a.none(), "sorted"_a)
      .def(
          "search_into",
          [](const Set& self, const Array& offsets, const Array& indices, const Anything& given, bool sorted) {
            without_lock([&, queries = queries_of(given)] { self.search_into({offsets, indices}, queries, sorted); });
          },
          "offsets"_a, "indices"_a, "queries"_a.none(), "sorted"_a)
      .def(
          "nearest",
          [](const Set& self, const Anything& k, const Anything& given) {
            const auto found = without_lock([&, count = read<std::int64_t>(k), queries = queries_of(given)] {
              return self.nearest(count, queries);
            });
            return both(found.distances, found.indices);
          },
          "k"_a.none(), "queries"_a.none())
      .def("order", released(&Set::order))
      .def("size", released(&Set::size))
      .def_prop_ro("dimensions", &Set::dimensions)
      .def_prop_ro("dtype", &Set::dtype)
      .def_prop_ro("device", &Set::device);
}

}  // namespace

void bind_neighbors(nb::module_& module) {
  bind_neighbor_index(module);
  nb::class_<neighbors::PairSum>(module, "PairSum")
      .def("__init__",
           [](neighbors::PairSum* self, const std::string& parameters, const std::string& pair, const nb::dict& given) {
             neighbors::PairSumOptions options;
#define KS_TAKE(name) read_into(options.name, given, #name)
             KS_TAKE(before), KS_TAKE(after), KS_TAKE(preamble), KS_TAKE(values), KS_TAKE(include_dirs);
             KS_TAKE(fast_math), KS_TAKE(name);
#undef KS_TAKE
             without_lock([&] { new (self) neighbors::PairSum(parameters, pair, options); });
           })
      .def(
          "launch",
          [](const neighbors::PairSum& self, const Set& set, const Anything& asking, const nb::tuple& given) {
            Arguments arguments(given);
            without_lock([&, queries = queries_of(asking)] { self.launch(set, queries, arguments.get()); });
          },
          "set"_a, "queries"_a.none(), "arguments"_a);
  module.def(
      "load_particles",
      [](const std::string& path, const Where& device, const std::vector<std::string>& columns,
         const std::optional<DType>& dtype) {
        const auto particles = without_lock([&] { return neighbors::load(path, device, {columns, {dtype}}); });
        nb::dict sets;
        for (const auto& [name, size] : particles.sets) sets[nb::cast(name)] = size;
        return Anything(nb::make_tuple(wrap(particles.points), particles.h ? wrap(*particles.h) : nb::none(), sets));
      },
      "path"_a, "device"_a.none(), "columns"_a, "dtype"_a.none());
}

}  // namespace kernsmith::python
