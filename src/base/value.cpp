#include <kernsmith/value.hpp>

#include "base/errors.hpp"

namespace kernsmith {

std::int64_t Value::checked(std::uint64_t value) {
  if (value > INT64_MAX) fail<ArgumentError>("the value {} is above 2^63 - 1; give it as text", value);
  return static_cast<std::int64_t>(value);
}

}  // namespace kernsmith
