#pragma once

#include <nanobind/ndarray.h>

#include "convert.hpp"

/// The solvers' vectors as NumPy's arrays, and back.
namespace kernsmith::python {

/// From None, or a contiguous array of that type.
template <class T>
std::vector<T> vector_of(nb::handle object) {
  if (object.is_none()) return {};
  const auto array = nb::cast<nb::ndarray<const T, nb::c_contig, nb::device::cpu>>(object, false);
  return {array.data(), array.data() + array.size()};
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<std::vector<T>*>(pointer); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner));
}

}  // namespace kernsmith::python
