#include "base/errors.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"

namespace kernsmith::io {
namespace {

/// Returns how many elements came before the first that does not fit.
template <class To, class From>
std::size_t convert_elements(const HostArray& source, HostArray& result, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto value = narrow<To>(get_element<From>(source, i));
    if (!value) return i;
    set_element(result, i, *value);
  }
  return count;
}

}  // namespace

HostArray convert(const HostArray& array, DType dtype) {
  if (array.dtype == dtype) return array;
  HostArray result = allocate(dtype, array.shape);
  const std::size_t count = element_count(array);
  const std::size_t done = with_element_type(array.dtype, [&]<class From>(From) {
    return with_element_type(dtype, [&]<class To>(To) { return convert_elements<To, From>(array, result, count); });
  });
  if (done < count) fail<ArgumentError>("{}, which {} cannot hold", describe_element(array, done), name_of(dtype));
  return result;
}

}  // namespace kernsmith::io
