#include "base/text.hpp"
#include "calls.hpp"
#include "operands.hpp"

namespace kernsmith::python {
namespace {

// Calls a Python function from a thread without the lock.
template <class... Args>
std::function<void(Args...)> callback(nb::handle function) {
  return [kept = keep(function)](Args... arguments) {
    const Locked locked;
    nb::handle(static_cast<PyObject*>(kept.get()))(arguments...);
  };
}

// Signals are seen between steps, so that Ctrl-C leaves whole ones.
RunOptions run_options(nb::handle progress, bool is_nested) {
  if (is_nested && progress.is_none()) return {};
  return {progress_to(progress)};
}

void bind_plan(nb::module_& module) {
  nb::class_<Probe>(module, "Probe", "The samples that a plan takes of an array. They gather on the host.")
      .def("samples", released([](const Probe& self, Where device) {
             return self.samples(device.device ? *device.device : Device("cpu"));
           }),
           "device"_a = nb::none(), "The samples so far, with a first axis for time; on cpu by default.")
      .def("steps", released(&Probe::steps), "The plan's count of steps at each sample.")
      .def("clear", released(&Probe::clear), "Forgets the samples so far.");
  nb::class_<Plan>(module, "Plan")
      .def("__init__", released([](Plan* self, Where device, const std::string& name, std::optional<int> unroll) {
             const PlanOptions options{name, unroll};
             new (self) Plan(device, options);
           }),
           "device"_a.none(), "name"_a, "unroll"_a.none())
      .def("record",
           [](const Plan& self, nb::handle step) {
             without_lock([&, call = callback(step)] { self.record(call); }, Call::Whole);
           })
      .def("host",
           [](const Plan& self, nb::handle action, const std::string& label) {
             without_lock([&, call = callback(action)] { self.host(call, label); });
           })
      .def("counter", released(&Plan::counter))
      .def("probe", released([](const Plan& self, const Array& array, std::int64_t every, std::size_t bytes) {
             return self.probe(array, {every, bytes});
           }))
      .def(
          "run",
          [](const Plan& self, std::int64_t steps, nb::handle progress, bool is_nested) {
            without_lock([&, options = run_options(progress, is_nested)] { self.run(steps, options); }, Call::Whole);
          },
          "steps"_a, "progress"_a.none(), "is_nested"_a)
      .def(
          "run_until",
          [](const Plan& self, const Array& flag, std::int64_t max_steps, nb::handle progress, bool is_nested) {
            return without_lock(
                [&, options = run_options(progress, is_nested)] { return self.run_until(flag, max_steps, options); },
                Call::Whole);
          },
          "flag"_a, "max_steps"_a, "progress"_a.none(), "is_nested"_a)
      .def("interrupt", &Plan::interrupt)
      .def("steps", released(&Plan::steps))
      .def("reset", released(&Plan::reset))
      .def("dot", released(&Plan::dot))
      .def_prop_ro("device", &Plan::device);
}

nb::object scalar_value(const Scalar& scalar) {
  const DType type = scalar.dtype();
  if (type == DType::Bool) return nb::cast(without_lock([&] { return scalar.value<bool>(); }));
  if (type == DType::UInt64) return nb::cast(without_lock([&] { return scalar.value<std::uint64_t>(); }));
  if (is_integer(type)) return nb::cast(without_lock([&] { return scalar.value<std::int64_t>(); }));
  const auto value = without_lock([&] { return scalar.value<std::complex<double>>(); });
  return nb::steal(is_complex(type) ? PyComplex_FromDoubles(value.real(), value.imag())
                                    : PyFloat_FromDouble(value.real()));
}

void bind_scalar(nb::module_& module) {
  auto scalar =
      nb::class_<Scalar>(
          module, "Scalar", nb::is_final(),
          "A number that can change after a plan has recorded its use. Like a NumPy scalar it has a type.")
          .def("__init__", released([](Scalar* self, Number value, std::optional<DType> dtype, Where device) {
                 new (self) Scalar(value, dtype.value_or(value.dtype()), device);
               }),
               "value"_a, "dtype"_a = nb::none(), "device"_a = nb::none())
          .def("set", released([](const Scalar& self, Number value) { self.set(value); }), "value"_a,
               "Work that was queued before keeps the old value.")
          .def_prop_ro(
              "value", [](const Scalar& self) { return Anything(scalar_value(self)); }, "Its present value.")
          .def_prop_ro("dtype", &Scalar::dtype, "Its type.")
          .def_prop_ro("array", released([](const Scalar& self) { return Array(self); }),
                       "Its read-only copy on the device, with no axes.")
          .def("__repr__",
               [](const Scalar& self) {
                 return fmt::format("Scalar({}, '{}')", nb::repr(scalar_value(self)).c_str(), name_of(self.dtype()));
               })
          .def("__reduce__", [](const Scalar& self) {
            return pickled_as(nb::type<Scalar>(), scalar_value(self), self.dtype(), self.view().device());
          });
  for (const std::string_view name : split("add radd sub rsub mul rmul truediv rtruediv pow rpow lt le gt ge", " ")) {
    const std::string method = fmt::format("__{}__", name);
    scalar.def(
        method.c_str(),
        [method](nb::handle self, const ArrayLike& other) -> Result {
          return self.attr("array").attr(method.c_str())(other);
        },
        nb::is_operator());
  }
  scalar.def("__neg__", released([](const Scalar& self) { return -Array(self); }))
      .def("__float__", [](const Scalar& self) { return nb::float_(scalar_value(self)); });
}

void bind_ragged(nb::module_& module) {
  nb::class_<RaggedArray>(module, "RaggedArray",
                          "Many small arrays of different shapes, each in C order inside one flat array.")
      .def("__init__",
           released([](RaggedArray* self, const Array& data, const std::vector<Shape>& shapes,
                       const std::optional<Shape>& starts) {
             new (self) RaggedArray(data, shapes, starts.value_or(Shape()));
           }),
           "data"_a, "shapes"_a, "starts"_a = nb::none(),
           "Shares `data`. Without `starts`, the items fill it one after the other.")
      .def_static("zeros", released([](const std::vector<Shape>& shapes, DType dtype, Where device) {
                    return RaggedArray(shapes, dtype, device);
                  }),
                  "shapes"_a, "dtype"_a = "float64", "device"_a = nb::none(), "Items of these shapes.")
      .def_static(
          "of",
          [](const nb::iterable& items, Where device) {
            std::vector<Array> arrays;
            for (const nb::handle item : items)
              arrays.push_back(to_array(item, arrays.empty() ? device.device : arrays[0].device()));
            return without_lock([&] { return RaggedArray(arrays); });
          },
          "items"_a, "device"_a = nb::none(), "Copies of arrays of one type.")
      .def("__len__", &RaggedArray::size)
      .def("__getitem__",
           [](const RaggedArray& self, std::int64_t index) {
             if (index >= self.size() || index < -self.size())
               throw nb::index_error(fmt::format("there is no item {} among {}", index, self.size()).c_str());
             return self[index];
           })
      .def_prop_ro(
          "data", [](const RaggedArray& self) { return self.data(); }, "The flat array.")
      .def_prop_ro("shapes", &RaggedArray::shapes, "Of the items.")
      .def_prop_ro("starts", &RaggedArray::starts, "Of the items, in elements of `data`.")
      .def_prop_ro("layout", released(&RaggedArray::layout),
                   "For kernels: each item's start, rows and columns, as int64.")
      .def("__reduce__", [](const RaggedArray& self) {
        return pickled_as(nb::type<RaggedArray>(), Array(self.data()), self.shapes(), self.starts());
      });
  using Ragged = const RaggedArray&;
  nb::class_<RaggedGemv>(module, "RaggedGemv", "Many products of a small matrix and a vector, in one launch.")
      .def("__init__",
           released([](RaggedGemv* self, Ragged y, Ragged a, Ragged x, const std::optional<std::vector<Shape>>& given) {
             if (!given) return void(new (self) RaggedGemv(y, a, x));
             std::vector<GemvTerm> terms;
             for (const Shape& term : *given) {
               if (term.size() != 3)
                 fail<ArgumentError>("a term is the positions (y, a, x), not {} numbers", term.size());
               terms.push_back({term[0], term[1], term[2]});
             }
             new (self) RaggedGemv(y, a, x, terms);
           }),
           "y"_a, "a"_a, "x"_a, "terms"_a = nb::none(),
           "Each term is the positions (y, a, x); by default there is one for each item.")
      .def("__call__", released([](const RaggedGemv& self, Number alpha, Number beta) { self(alpha, beta); }),
           "alpha"_a = 1, "beta"_a = 0,
           "Each y[i] becomes beta * y[i] plus alpha times the sum of its terms' products.");
}

}  // namespace

void bind_plans(nb::module_& module) {
  bind_plan(module);
  bind_scalar(module);
  bind_ragged(module);
}

}  // namespace kernsmith::python
