#include <array>
#include <cmath>
#include <kernsmith/dtype.hpp>

#include "base/errors.hpp"

namespace kernsmith {
namespace {

constexpr std::array<std::string_view, 14> names = {"bool",    "int8",    "int16",     "int32",     "int64",
                                                    "uint8",   "uint16",  "uint32",    "uint64",    "float16",
                                                    "float32", "float64", "complex64", "complex128"};

}  // namespace

Half::Half(double value) : bits(std::signbit(value) ? 0x8000 : 0) {
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) {
    bits |= 0x7e00;
  } else if (magnitude >= 65520) {
    bits |= 0x7c00;
  } else {
    // A carry out of the rounded significand lands in the exponent field, where it belongs.
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    bits |= ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  }
}

Half::operator float() const {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float magnitude = std::ldexp(static_cast<float>(fraction), -24);
  if (exponent == 31) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  } else if (exponent > 0) {
    magnitude = std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::string_view name_of(DType type) { return names.at(static_cast<std::size_t>(type)); }

DType parse_dtype(std::string_view name) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<DType>(i);
  }
  fail<ArgumentError>("'{}' is not an element type; expected one of NumPy's names, such as float32 or uint8", name);
}

}  // namespace kernsmith
