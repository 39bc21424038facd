#include <kernsmith/io.hpp>
#include <ostream>

#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"

namespace kernsmith {

std::ostream& operator<<(std::ostream& stream, const Array& array) {
  const auto rows = [](const Array& part, std::int64_t columns) {
    return std::string(trim(io::format_table(io::to_host(part.reshape({-1, columns})))));
  };
  stream << name_of(array.dtype()) << ' ' << format_shape(array.shape());
  if (array.size() == 0) return stream;
  if (array.size() <= 1000)
    return stream << (array.ndim() > 1 ? '\n' : ' ') << rows(array, array.ndim() > 0 ? array.shape().back() : 1);
  const Array flat = array.reshape({-1});
  return stream << ' ' << rows(flat[Slice{0, 5}], 5) << " ... " << rows(flat[Slice{-5}], 5);
}

}  // namespace kernsmith
