#include <algorithm>

#include "calls.hpp"
#include "operands.hpp"

namespace kernsmith::python {
namespace {

// As Python reads the bounds of a slice: a huge one is clamped.
std::optional<std::int64_t> bound_of(PyObject* bound) {
  if (bound == Py_None) return std::nullopt;
  const Py_ssize_t value = PyNumber_AsSsize_t(bound, nullptr);
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return std::max(value, -PY_SSIZE_T_MAX);
}

Index index_of(nb::handle object, const Device& device) {
  if (object.is_none()) return newaxis;
  if (object.is(Py_Ellipsis)) return ellipsis;
  if (PySlice_Check(object.ptr())) {
    const auto* slice = reinterpret_cast<PySliceObject*>(object.ptr());
    return Slice{bound_of(slice->start), bound_of(slice->stop), bound_of(slice->step).value_or(1)};
  }
  if (const Array* array = array_of(object)) return *array;
  if (const std::optional<Argument> number = number_of(object)) {
    if (is_integer(number->dtype())) return *bound_of(object.ptr());
  } else if (nb::cast<bool>(from_package("_interop", "is_data")(object))) {
    const bool is_empty_list = !nb::hasattr(object, "dtype") && nb::len(object) == 0;
    return is_empty_list ? empty({0}, DType::Int64, device) : to_array(object, device);
  }
  fail<ArgumentError>("an index is an integer, a slice, None, ... or an array of integers or bools, not {:.60}",
                      nb::repr(object).c_str());
}

std::vector<Index> indices_of(nb::handle key, const Device& device) {
  if (!PyTuple_Check(key.ptr())) return {index_of(key, device)};
  std::vector<Index> indices;
  for (const nb::handle each : key) indices.push_back(index_of(each, device));
  return indices;
}

template <class Kind>
bool has(const std::vector<Index>& indices) {
  return std::any_of(indices.begin(), indices.end(),
                     [](const Index& index) { return std::holds_alternative<Kind>(index.data()); });
}

// Python code catches IndexError.
template <class F>
auto indexing(F function) {
  try {
    return function();
  } catch (const ArgumentError& error) {
    PyErr_SetObject(from_package("_errors", "IndexingError").ptr(), nb::cast(std::string(error.what())).ptr());
    throw nb::python_error();
  }
}

Array get(const Array& x, const Anything& key) {
  return indexing([&] {
    const std::vector<Index> indices = indices_of(key, x.device());
    return without_lock([&] {
      Array part = x[indices];
      // As in NumPy, one element is a value: `x[0], x[1] = x[1], x[0]` swaps.
      return part.ndim() == 0 && !part.is_pending() && !has<Ellipsis>(indices) ? part.copy().read_only() : part;
    });
  });
}

bool are_same(const Array& a, const Array& b) {
  return !b.is_pending() && a.view().buffer() == b.view().buffer() && a.view().offset() == b.view().offset() &&
         a.dtype() == b.dtype() && a.shape() == b.shape() && a.view().strides() == b.view().strides();
}

void set(const Array& x, const Anything& key, const ArrayLike& given) {
  Operand value = operand_of(given, &x);
  indexing([&] {
    const std::vector<Index> indices = indices_of(key, x.device());
    without_lock([&] {
      // `x[1:] += 1` ends by writing those elements to themselves.
      const bool is_done = value.array() != nullptr && !has<Array>(indices) && !x.view().is_read_only() &&
                           are_same(x[indices], *value.array());
      if (!is_done) x.set(indices, std::move(value));
    });
  });
}

}  // namespace

void bind_indexing(nb::class_<Array>& array) {
  array
      .def("__getitem__", get, "key"_a.none(),
           "As in NumPy: slices share the elements, and arrays as indices copy them.")
      .def("__setitem__", set, "key"_a.none(), "value"_a,
           "As in NumPy. Where an index is repeated, the last value stays.")
      .def(
          "add_at",
          [](const Array& x, const Anything& key, const ArrayLike& given) {
            Operand value = operand_of(given, &x);
            indexing([&] {
              without_lock([&, indices = indices_of(key, x.device())] { add_at(x, indices, std::move(value)); });
            });
          },
          "key"_a, "value"_a, "`x[key] += value`, where a repeated index adds each time, as `numpy.add.at`.");
}

}  // namespace kernsmith::python
