#include "calls.hpp"
#include "operands.hpp"

namespace kernsmith::python {

/// Of which the first array decides where the others go.
struct Arrays : std::vector<Array> {};

template <>
struct Conversion<Arrays> {
  static constexpr auto name = nb::detail::const_name("collections.abc.Iterable[kernsmith._hints.ArrayLike]");
  static Arrays read(nb::handle object) {
    const nb::list given(object);
    std::optional<Device> home;
    for (const nb::handle each : given) home = home ? home : home_of(ArrayLike(nb::borrow(each)));
    Arrays arrays;
    for (const nb::handle each : given) arrays.push_back(to_array(each, home));
    return arrays;
  }
};

namespace {

using OptionalType = std::optional<DType>;
using OptionalAxis = std::optional<int>;
using nb::none;

Array flat(const Array& x) { return x.reshape({x.size()}); }
Array as_type(const Array& x, OptionalType dtype) { return dtype && *dtype != x.dtype() ? x.astype(*dtype) : x; }

// Defines it as a function, and as a method of arrays.
struct Both {
  nb::module_& module;
  nb::class_<Array>& array;

  template <class F, class... Extra>
  void operator()(const char* name, F function, const Extra&... extra) const {
    const std::string doc = fmt::format("As `numpy.{}`.", name);
    module.def(name, function, "a"_a, extra..., doc.c_str());
    array.def(name, function, extra..., doc.c_str());
  }
};

void bind_reductions(const Both& both) {
  using Fold = Array (*)(const Array&, const Axes&, bool);
  using Named = std::pair<const char*, Fold>;
  for (const auto& [name, fold] : {Named("sum", sum), Named("prod", prod), Named("mean", mean)}) {
    both(
        name,
        [fold = fold](const ArrayLike& a, const Axes& axis, OptionalType dtype, const Out& out,
                      bool keepdims) -> Result {
          return deliver(
              without_lock([&, x = to_array(a)] { return as_type(fold(as_type(x, dtype), axis, keepdims), dtype); }),
              out);
        },
        "axis"_a = none(), "dtype"_a = none(), "out"_a = none(), "keepdims"_a = false);
  }
  for (const auto& [name, fold] : {Named("any", any), Named("all", all), Named("min", min), Named("max", max),
                                   Named("argmin", argmin), Named("argmax", argmax)}) {
    both(
        name,
        [fold = fold](const ArrayLike& a, const Axes& axis, const Out& out, bool keepdims) -> Result {
          return deliver(without_lock([&, x = to_array(a)] { return fold(x, axis, keepdims); }), out);
        },
        "axis"_a = none(), "out"_a = none(), "keepdims"_a = false);
  }
  for (const auto& [name, fold] : {std::pair("var", &var), std::pair("std", &stddev)}) {
    both(
        name,
        [fold = fold](const ArrayLike& a, const Axes& axis, OptionalType dtype, const Out& out, std::int64_t ddof,
                      bool keepdims) -> Result {
          return deliver(without_lock([&, x = to_array(a)] { return fold(as_type(x, dtype), axis, keepdims, ddof); }),
                         out);
        },
        "axis"_a = none(), "dtype"_a = none(), "out"_a = none(), "ddof"_a = 0, "keepdims"_a = false);
  }
  for (const auto& [name, scan] : {std::pair("cumsum", &cumsum), std::pair("cumprod", &cumprod)}) {
    both(
        name,
        [scan = scan](const ArrayLike& a, OptionalAxis axis, OptionalType dtype, const Out& out) -> Result {
          return deliver(without_lock([&, x = to_array(a)] { return as_type(scan(as_type(x, dtype), axis), dtype); }),
                         out);
        },
        "axis"_a = none(), "dtype"_a = none(), "out"_a = none());
  }
}

void bind_creation(nb::module_& module) {
  using Make = Array (*)(const Shape&, DType, const Device&);
  using Named = std::pair<const char*, Make>;
  for (const auto& [name, make] : {Named("empty", empty), Named("zeros", zeros), Named("ones", ones)}) {
    module.def(
        name,
        [make = make](const Shape& shape, OptionalType dtype, Where device) {
          return without_lock([&] { return make(shape, dtype.value_or(DType::Float64), device); });
        },
        "shape"_a, "dtype"_a = none(), nb::kw_only(), "device"_a = none(),
        fmt::format("As `numpy.{}`; float64 by default.", name).c_str());
    module.def(
        fmt::format("{}_like", name).c_str(),
        [make = make](const ArrayLike& a, OptionalType dtype, const std::optional<Shape>& shape, Where device) {
          return without_lock([&, x = to_array(a, device.device)] {
            return make(shape.value_or(x.shape()), dtype.value_or(x.dtype()), device.device.value_or(x.device()));
          });
        },
        "a"_a, "dtype"_a = none(), nb::kw_only(), "shape"_a = none(), "device"_a = none(),
        "With the shape, type and device of `a`, in C order.");
  }
  module.def("whole_range",
             released([](std::int64_t start, std::int64_t stop, std::int64_t step, DType dtype, Where device) {
               return arange(start, stop, step, dtype, device);
             }),
             "start"_a, "stop"_a, "step"_a, "dtype"_a, "device"_a.none());
  module.def("real_range", released([](double start, double stop, double step, DType dtype, Where device) {
               return arange(start, stop, step, dtype, device);
             }),
             "start"_a, "stop"_a, "step"_a, "dtype"_a, "device"_a.none());
  module.def("evenly", released([](double start, double stop, std::int64_t count, DType dtype, Where device) {
               return linspace(start, stop, count, dtype, device);
             }),
             "start"_a, "stop"_a, "count"_a, "dtype"_a, "device"_a.none());
}

void bind_shapes(nb::module_& module, const Both& both) {
  both("squeeze", released(&squeeze), "axis"_a = none());
  both("swapaxes", released(&swapaxes), "axis1"_a, "axis2"_a);
  both(
      "take",
      [](const ArrayLike& a, const ArrayLike& indices, OptionalAxis axis, const Out& out, IndexMode mode) -> Result {
        const Array x = to_array(a, home_of(indices));
        return deliver(without_lock([&, at = to_array(indices, x.device())] {
                         return take(axis ? x : flat(x), at, axis.value_or(0), mode);
                       }),
                       out);
      },
      "indices"_a, "axis"_a = none(), "out"_a = none(), "mode"_a = "raise");
  both("nonzero", [](const ArrayLike& a) {
    return nb::typed<nb::tuple, Array, nb::ellipsis>(
        nb::tuple(nb::cast(without_lock([x = to_array(a)] { return nonzero(x); }))));
  });
  module.def("broadcast_to", released(&broadcast_to), "array"_a, "shape"_a,
             "As `numpy.broadcast_to`; a read-only view.");
  module.def("expand_dims", released(&expand_dims), "a"_a, "axis"_a, "As `numpy.expand_dims`.");
  module.def("moveaxis", released(&moveaxis), "a"_a, "source"_a, "destination"_a, "As `numpy.moveaxis`, for one axis.");
  module.def("flip", released(&flip), "m"_a, "axis"_a = none(), "As `numpy.flip`.");
  module.def("ascontiguousarray", released(&ascontiguousarray), "a"_a,
             "`a` itself if it is in C order without gaps; else a copy.");
  module.def("concatenate", released([](Arrays arrays, OptionalAxis axis) {
               for (Array& each : arrays) each = axis ? each : flat(each);
               return concatenate(arrays, axis.value_or(0));
             }),
             "arrays"_a, "axis"_a.none() = 0, "As `numpy.concatenate`.");
  module.def("stack", released([](const Arrays& arrays, int axis) { return stack(arrays, axis); }), "arrays"_a,
             "axis"_a = 0, "As `numpy.stack`.");
  module.def("roll_along", released(&roll), "a"_a, "shift"_a, "axis"_a);
  module.def("take_along_axis", released(&take_along_axis), "arr"_a, "indices"_a, "axis"_a = -1, "mode"_a = "raise",
             "As `numpy.take_along_axis`.");
}

void bind_sorting(nb::module_& module, nb::class_<Array>& array) {
  module.def("sorted_along", released([](const Array& x, int axis) { return sort(x, axis); }), "a"_a, "axis"_a);
  module.def("order_along", released(&argsort), "a"_a, "axis"_a);
  array.def("sort", released([](const Array& x, int axis) { x.assign(sort(x, axis)); }), "axis"_a = -1,
            "Sorts it in place.");
  array.def(
      "argsort",
      [](nb::handle self, OptionalAxis axis, const Anything& kind, const Anything& order, const Anything& stable)
          -> Result { return from_package("_routines", "argsort")(self, axis, kind, order, "stable"_a = stable); },
      "axis"_a.none() = -1, "kind"_a = none(), "order"_a = none(), nb::kw_only(), "stable"_a = none(),
      "As `numpy.argsort`, always stable.");
  module.def(
      "searchsorted",
      [](const ArrayLike& a, const ArrayLike& v, nb::handle side) {
        return released(&searchsorted)(a, v, read_choice(side, "left right") == 1);
      },
      "a"_a, "v"_a, "side"_a = "left", "As `numpy.searchsorted`.");
  module.def("count", released([](const Array& x, std::int64_t least) { return bincount(x, least); }), "x"_a,
             "minlength"_a);
  module.def("count_weighted", released([](const Array& x, const Array& weights, std::int64_t least) {
               return bincount(x, weights, least);
             }),
             "x"_a, "weights"_a, "minlength"_a);
  module.def("count_in_range", released([](const Array& x, std::int64_t bins, std::optional<double> low, double high) {
               const Histogram result = histogram(x, bins, low ? std::optional(std::pair(*low, high)) : std::nullopt);
               return std::vector{result.counts, result.edges};
             }),
             "x"_a, "bins"_a, "low"_a.none(), "high"_a);
  module.def("count_between", released([](const Array& x, const Array& edges) {
               const Histogram result = histogram(x, edges);
               return std::vector{result.counts, result.edges};
             }),
             "x"_a, "edges"_a);
}

void bind_products(nb::module_& module, const Both& both) {
  both("dot", released(&dot), "b"_a);
  module.def("matmul", released(&matmul), "x1"_a, "x2"_a,
             "As `numpy.matmul`, by cuBLAS, CLBlast or OpenBLAS where present.");
  both.array.def("__matmul__", released(&matmul), nb::is_operator());
  both.array.def("__rmatmul__", released([](const Array& b, const Array& a) { return matmul(a, b); }),
                 nb::is_operator());
  module.def("transform", released([](const Array& x, int kind, Shape sizes, std::vector<int> axes, fft::Norm norm) {
               constexpr std::array forms{fft::fftn, fft::ifftn, fft::rfftn, fft::irfftn};
               return forms.at(kind)(x, {std::move(sizes), std::move(axes), norm});
             }),
             "x"_a, "kind"_a, "sizes"_a, "axes"_a, "norm"_a);
}

// Drawing only notes an expression and counts, so a generator is safe from several threads under the lock.
void bind_random(nb::module_& module) {
  nb::class_<Random>(module, "Random",
                     "Seeded random arrays, with the same bits on every device. They are not NumPy's.")
      .def("__init__", released([](Random* self, std::uint64_t seed, Where device, std::uint64_t draws) {
             new (self) Random(seed, device, draws);
           }),
           "seed"_a, "device"_a = none(), "draws"_a = 0, "`draws` resumes a sequence after that many.")
      .def("uniform", &Random::uniform, "shape"_a, "dtype"_a = "float64", "From 0 up to, and without, 1.")
      .def("normal", &Random::normal, "shape"_a, "dtype"_a = "float64", "With mean 0 and deviation 1.")
      .def("integers", &Random::integers, "low"_a, "high"_a, "shape"_a, "dtype"_a = "int64",
           "From `low` up to, and without, `high`.")
      .def("bits", &Random::bits, "shape"_a, "All 64 bits, as uint64.")
      .def_prop_ro("draws", &Random::draws, "How many arrays it has given.")
      .def("__reduce__",
           [](const Random& self) { return pickled_as(nb::type<Random>(), self.seed(), self.device(), self.draws()); });
}

void bind_files(nb::module_& module) {
  module.def("load",
             released([](const std::string& path, OptionalType dtype, Where device,
                         const std::optional<std::string>& separator, const std::optional<std::string>& decimal) {
               const auto character = [](const std::optional<std::string>& text) {
                 if (text && text->size() != 1) fail<ArgumentError>("expected one character, and got '{}'", *text);
                 return text ? std::optional(text->front()) : std::nullopt;
               };
               return load(path, device, {dtype, character(separator), character(decimal)});
             }),
             "path"_a, "dtype"_a = none(), nb::kw_only(), "device"_a = none(), "separator"_a = none(),
             "decimal"_a = none(), "Reads a .npy, a PNG, a text table, or 'FILE.npz:NAME'.");
  module.def("save", released([](const std::string& path, const Array& x) { save(path, x); }), "path"_a, "array"_a,
             "Writes the format that the suffix names, whole or not at all.");
  module.def("save_several",
             released([](const std::string& path, const std::vector<std::pair<std::string, Array>>& arrays) {
               save(path, arrays);
             }),
             "path"_a, "arrays"_a);
}

}  // namespace

void bind_routines(nb::module_& module, nb::class_<Array>& array) {
  const Both both{module, array};
  bind_reductions(both);
  bind_creation(module);
  bind_shapes(module, both);
  bind_sorting(module, array);
  bind_products(module, both);
  bind_random(module);
  bind_files(module);
}

}  // namespace kernsmith::python
