#include "array/writing.hpp"

#include <algorithm>
#include <utility>

#include "array/cell.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::detail {

NodePtr value_to_write(const View& target, const Shape& shape, Operand& value) {
  if (target.is_read_only()) fail<ArgumentError>("cannot write to a read-only array");
  if (value.number() != nullptr) return constant(*value.number(), target.dtype());
  Array array = *std::exchange(value, Operand(0)).array();
  const Shape given = array.shape();
  if (is_complex(array.dtype()) && !is_complex(target.dtype())) {
    fail<ArgumentError>("cannot write {} to an array of {}; take its real part or its magnitude",
                        name_of(array.dtype()), name_of(target.dtype()));
  }
  // As in NumPy, the value may have more axes, of extent 1, in front.
  const auto kept = given.end() - static_cast<std::ptrdiff_t>(std::min(given.size(), shape.size()));
  const auto fits = [](std::int64_t extent, std::int64_t wanted) { return extent == 1 || extent == wanted; };
  if (std::count(given.begin(), kept, 1) != kept - given.begin() ||
      !std::equal(kept, given.end(), shape.end() - (given.end() - kept), fits)) {
    fail<ArgumentError>("cannot write a value of shape {} to elements of shape {}", format_shape(given),
                        format_shape(shape));
  }
  if (kept != given.begin()) array = array.reshape({kept, given.end()});
  return node_of(array.device() == target.device() ? array : array.copy(target.device()));
}

}  // namespace kernsmith::detail
